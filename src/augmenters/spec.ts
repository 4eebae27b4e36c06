import type { BlobId } from '../base/hash.js';
import type { Endpoint } from '../base/pretrained.js';
import type { Asked } from '../llm/use.js';
import type { ModelName, ModelSpec } from '../models/spec.js';
import type { Named } from '../models/variants.js';

export type AugmenterName = keyof typeof import('./table.js');

/** An augmenter's name with its settings, each under the name of its option. */
export interface AugmenterSpec extends Named<AugmenterName> {
  /** The model that labels its rows. */
  judge?: ModelSpec;
  /** A model that is not trained with it, unless there is no other. */
  skips?: ModelName;
  [setting: string]: unknown;
}

/** The addresses that some augmenters send texts to. */
export const endpointsOf = (augmenters: AugmenterSpec[]): Endpoint[] =>
  augmenters
    .flatMap(Object.values)
    .filter((setting): setting is Endpoint => typeof (setting as Endpoint | undefined)?.url === 'string');

export interface RuleSettings {
  p: number;
  copies: number;
}

/** A rule that draws fresh copies of the training rows at every epoch. */
export interface Rule extends RuleSettings {
  name: 'lwtr' | 'sr' | 'mr' | 'sis' | 'all';
  /** Of the rules' code. */
  version: number;
  mentions?: BlobId;
  rejected?: BlobId;
  /** The labels' names, as rows that every epoch has beside the copies. */
  names?: BlobId;
}

/** What a model learns from beside the user's rows. */
export interface Additions {
  added?: BlobId;
  rule?: Rule;
}

/** Rows that an augmenter made, and its account of them. */
export interface Augmentation {
  added: BlobId;
  /** Rows with no label, on the user's subject, that fit no class. They teach silence, and are never scored. */
  nearMisses?: BlobId;
  account: BlobId;
  /** The candidates that were not kept, with the reasons. */
  dropped?: BlobId;
  /** The rows as they were made, if a review changed them. */
  unreviewed?: BlobId;
  use?: Asked[];
  /** The generator's losses in fine-tuning. */
  losses?: BlobId;
}
