// A run's final model, as one zip file. The pretrained parts are named, not included.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import type { Example } from '../data/example.js';
import type { Synonyms } from '../data/glossary.js';
import type { TaskName } from '../data/tasks/task.js';
import { textHash } from '../data/text-hash.js';
import type { TrainingRow } from '../inference/model-types.js';
import type { ScopedCalibration } from '../inference/scope.js';
import { PersonalValues } from '../privacy/personal-values.js';
import { MODELS } from './index.js';
import { membersOf, type ModelSpec } from './spec.js';

export interface ModelFacts extends Fingerprints {
  task: TaskName;
  model: ModelSpec;
  augmenter: string;
  /** The user's rows that it trained on. */
  rows: number;
  /** Absent for the rules, which add theirs afresh at each epoch. */
  added?: number;
  /** Absent before store format 4. */
  calibration?: ScopedCalibration;
  /** The columns that made its training texts, unless there was only `text`. */
  textColumns?: string[];
  /** The labels of the rows that have several, in the file's order. */
  combinations?: string[][];
  /** The value that a mention stands for, by the keys of `glossary.ts`. */
  synonyms?: Synonyms;
  /** An export has these in their place, with the `shortHash` of each key. */
  hashedSynonyms?: Synonyms;
  /** What explains its answers. They never enter an export, and models of release 0.3.0 and earlier have none. */
  trainingRows?: TrainingRow[];
}

/** `saved` has the bytes of each member. */
export type PackedModel = ModelFacts & { saved: Uint8Array[] };

export function packModel({ saved, ...facts }: PackedModel): Uint8Array {
  const members = Object.fromEntries(saved.map((bytes, i) => [`${i}.safetensors`, bytes]));
  return zipSync({ 'model.json': strToU8(JSON.stringify(facts)), ...members }, { level: 0, mtime: new Date(2000, 0) });
}

/** Before store format 4, a model's name gave its task. */
export const taskOf = ({ task, model }: Partial<ModelFacts> & Pick<ModelFacts, 'model'>) =>
  task ?? MODELS[model.name].tasks[0];

export function unpackModel(bytes: Uint8Array): PackedModel {
  const files = unzipSync(bytes);
  const facts = JSON.parse(strFromU8(files['model.json'])) as ModelFacts;
  return { ...facts, task: taskOf(facts), saved: membersOf(facts.model).map((_, i) => files[`${i}.safetensors`]) };
}

/** The rows that have labels. They outlast the run and a server shows them, so a personal value leaves only its kind. */
export function trainingRowsOf(rows: readonly Example[]): TrainingRow[] {
  const labelled = rows.filter(({ label, labels }) => (label ?? labels) !== undefined);
  const personal = new PersonalValues(labelled);
  return labelled.map(({ text, label, labels }) => ({
    text: personal.blanked(text, (kind) => `[${kind}]`),
    label,
    labels,
  }));
}

// How a model knows its training texts as they were written, so that a later score can leave them out. A guessed text
// can be tested against these, so they never leave the store.

export interface Fingerprints {
  trainedOn?: string[];
  /** Older models have those of the texts with personal values apart. */
  privatelyTrainedOn?: string[];
}

const fingerprintOf = (text: string) => textHash(text).slice(0, 12);

export function fingerprintsOf(rows: readonly Example[]): Fingerprints {
  return { trainedOn: [...new Set(rows.map(({ text }) => fingerprintOf(text)))].sort() };
}

export function wasTrainedOn({ trainedOn = [], privatelyTrainedOn = [] }: Fingerprints): (text: string) => boolean {
  const known = new Set([...trainedOn, ...privatelyTrainedOn]);
  return (text) => known.has(fingerprintOf(text));
}
