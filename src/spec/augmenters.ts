import type { Task } from './models.js';
import type { Setting } from './settings.js';

interface AugmenterEntry {
  /** Absent if it suits both tasks. */
  task?: Task;
  summary: string;
  /** A control shows what can be had without making up text. A rival is one that LAMBADA's paper compares with. */
  kind: 'control' | 'generator' | 'rival' | 'unlabelled' | 'rule';
  takes?: readonly Setting[];
}

const task = 'classification';
const GENERATING = ['perClass', 'generator', 'generatorModel', 'generatorEpochs'] as const;
const RULE = { task: 'ner', kind: 'rule', takes: ['p', 'copies'] } as const;
const LISTING = { ...RULE, takes: [...RULE.takes, 'mentions'] } as const;

const TABLE = {
  none: { kind: 'control', summary: 'your rows alone' },
  'label-names': { task, kind: 'control', summary: "each label's name as one more row" },
  lambada: {
    kind: 'generator',
    summary: 'generated rows, labelled by a stronger judge',
    takes: [...GENERATING, 'encoder', 'mentions'],
  },
  'lambada-paper': { task, kind: 'generator', summary: 'LAMBADA as published', takes: GENERATING },
  eda: { task, kind: 'rival', summary: 'words replaced, inserted, swapped and deleted', takes: ['perClass', 'p'] },
  cvae: { task, kind: 'rival', summary: 'rows from a conditional variational autoencoder', takes: ['perClass'] },
  cbert: { task, kind: 'rival', summary: 'words refilled by a masked model', takes: ['perClass', 'maskedModel'] },
  'unlabelled-data': { task, kind: 'unlabelled', summary: 'real texts, labelled by the model', takes: ['perClass'] },
  'unlabelled-gpt': { task, kind: 'generator', summary: 'generated texts, labelled by the model', takes: GENERATING },
  lwtr: { ...RULE, summary: 'label-wise token replacement' },
  sr: { ...RULE, summary: 'synonym replacement' },
  mr: { ...LISTING, summary: 'mention replacement' },
  sis: { ...RULE, summary: 'shuffle within segments' },
  all: { ...LISTING, summary: 'one sentence from each of the four rules' },
} as const satisfies Record<string, AugmenterEntry>;

export type AugmenterName = keyof typeof TABLE;
export const AUGMENTERS: Record<AugmenterName, AugmenterEntry> = TABLE;

type OfKind<Kind> = {
  [Name in AugmenterName]: (typeof TABLE)[Name]['kind'] extends Kind ? Name : never;
}[AugmenterName];
export type RuleName = OfKind<'rule'>;
export type Recipe = OfKind<'generator'>;
export type Rival = OfKind<'rival'>;

export const isRule = (name: AugmenterName): name is RuleName => AUGMENTERS[name].kind === 'rule';
export const isRecipe = (name: AugmenterName): name is Recipe => AUGMENTERS[name].kind === 'generator';
export const isRival = (name: AugmenterName): name is Rival => AUGMENTERS[name].kind === 'rival';
/** Whether the model that learns from the new rows also picks them. */
export const isSelfTaught = (name: AugmenterName) => name === 'lambada-paper' || name.startsWith('unlabelled-');

/** The paper's rivals make as many rows as its own recipe does. */
export type Counting = 'lambada' | 'lambada-paper';
export const countingOf = (name: AugmenterName): Counting => (name === 'lambada' ? name : 'lambada-paper');

export const DEFAULT_AUGMENTER: Record<Task, AugmenterName> = { classification: 'lambada', ner: 'all' };

export interface RuleSettings {
  p: number;
  copies: number;
}

export const DEFAULT_RULE_SETTINGS: RuleSettings = { p: 0.3, copies: 1 };
export const DEFAULT_EDA_P = 0.1;

/** The settings that Dai & Adel tune over. */
export function tuningGrid(rule: RuleName): RuleSettings[] {
  const counts = rule === 'all' ? [1, 2, 3] : [1, 3, 6, 10];
  return [0.1, 0.3, 0.5, 0.7].flatMap((p) => counts.map((copies) => ({ p, copies })));
}
