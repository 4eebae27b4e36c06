import type { BlobId } from '../base/hash.js';
import type { ModelRef } from '../base/pretrained.js';

export type ModelName = keyof typeof import('./table.js');

/** A model's name with its settings, each under the name of its option. */
export interface ModelSpec {
  name: ModelName;
  encoder?: ModelRef;
  /** A GloVe file's absolute path and hash. */
  vectors?: ModelRef;
  /** Of a blend. Each is trained by itself. */
  members?: ModelSpec[];
  /** How much a member counts. If absent, it counts in proportion to its encoder's width. */
  weight?: number;
  /** How much it counts for a text's closeness, if not as much. */
  closenessWeight?: number;
  /** The member learns no copies that a rule draws. */
  withoutRules?: true;
}

export const membersOf = (model: ModelSpec): ModelSpec[] => model.members ?? [model];

/** A trained model: its spec, and the blob of each member. */
export interface Trained {
  model: ModelSpec;
  members: BlobId[];
  /** In training the first member. */
  losses?: BlobId;
}
