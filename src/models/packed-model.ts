// A model that a run hands over, as one zip file. The pretrained parts are named, not included.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import type { Synonyms } from '../data/glossary.js';
import type { AugmenterName, TaskName } from '../spec/names.js';
import { membersOf, type ModelSpec } from '../spec/run-spec.js';
import type { Calibration } from './calibration.js';
import type { Fingerprints } from './fingerprints.js';
import { MODELS } from './index.js';

export interface ModelFacts extends Fingerprints {
  task: TaskName;
  model: ModelSpec;
  augmenter: AugmenterName;
  /** The user's rows that it trained on. */
  rows: number;
  /** Absent for the rules, which add theirs afresh at each epoch. */
  added?: number;
  /** Absent before store format 4. */
  calibration?: Calibration;
  /** The value that a mention stands for, by the keys of `glossary.ts`. */
  synonyms?: Synonyms;
  /** An export has these in their place, with the `shortHash` of each key. */
  hashedSynonyms?: Synonyms;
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
