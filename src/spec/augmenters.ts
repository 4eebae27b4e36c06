import type { Task } from './models.js';

interface AugmenterEntry {
  /** Absent if it suits both tasks. */
  task?: Task;
  summary: string;
  /** A control shows what can be had without making up text. */
  kind: 'control' | 'generator' | 'rule';
}

const TABLE = {
  none: { kind: 'control', summary: 'your rows alone' },
  'label-names': { task: 'classification', kind: 'control', summary: "each label's name as one more row" },
  lambada: { task: 'classification', kind: 'generator', summary: 'generated rows, labelled by a stronger judge' },
  'lambada-paper': { task: 'classification', kind: 'generator', summary: 'LAMBADA as published' },
  lwtr: { task: 'ner', kind: 'rule', summary: 'label-wise token replacement' },
  sr: { task: 'ner', kind: 'rule', summary: 'synonym replacement' },
  mr: { task: 'ner', kind: 'rule', summary: 'mention replacement' },
  sis: { task: 'ner', kind: 'rule', summary: 'shuffle within segments' },
  all: { task: 'ner', kind: 'rule', summary: 'one sentence from each of the four rules' },
} as const satisfies Record<string, AugmenterEntry>;

export type AugmenterName = keyof typeof TABLE;
export const AUGMENTERS: Record<AugmenterName, AugmenterEntry> = TABLE;

type OfKind<Kind> = {
  [Name in AugmenterName]: (typeof TABLE)[Name]['kind'] extends Kind ? Name : never;
}[AugmenterName];
export type RuleName = OfKind<'rule'>;
export type Recipe = OfKind<'generator'>;

export const isRule = (name: AugmenterName): name is RuleName => AUGMENTERS[name].kind === 'rule';
export const isRecipe = (name: AugmenterName): name is Recipe => AUGMENTERS[name].kind === 'generator';

export const DEFAULT_AUGMENTER: Record<Task, AugmenterName> = { classification: 'lambada', ner: 'all' };

export interface RuleSettings {
  p: number;
  copies: number;
}

export const DEFAULT_RULE_SETTINGS: RuleSettings = { p: 0.3, copies: 1 };

/** The settings that Dai & Adel tune over. */
export function tuningGrid(rule: RuleName): RuleSettings[] {
  const counts = rule === 'all' ? [1, 2, 3] : [1, 3, 6, 10];
  return [0.1, 0.3, 0.5, 0.7].flatMap((p) => counts.map((copies) => ({ p, copies })));
}
