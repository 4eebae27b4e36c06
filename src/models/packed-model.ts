// A model that a run hands over, as one zip file. The pretrained parts are named, not included.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import type { AugmenterName } from '../spec/augmenters.js';
import { membersOf, type ModelSpec } from '../spec/run-spec.js';

export interface ModelFacts {
  model: ModelSpec;
  augmenter: AugmenterName;
  /** The user's rows that it trained on. */
  rows: number;
  /** Absent for the rules, which add theirs afresh at each epoch. */
  added?: number;
}

/** `saved` has the bytes of each member. */
export type PackedModel = ModelFacts & { saved: Uint8Array[] };

export function packModel({ saved, ...facts }: PackedModel): Uint8Array {
  const members = Object.fromEntries(saved.map((bytes, i) => [`${i}.safetensors`, bytes]));
  return zipSync({ 'model.json': strToU8(JSON.stringify(facts)), ...members }, { level: 0, mtime: new Date(2000, 0) });
}

export function unpackModel(bytes: Uint8Array): PackedModel {
  const files = unzipSync(bytes);
  const facts = JSON.parse(strFromU8(files['model.json'])) as ModelFacts;
  return { ...facts, saved: membersOf(facts.model).map((_, i) => files[`${i}.safetensors`]) };
}
