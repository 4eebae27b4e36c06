// A run with nothing left to decide. It crosses Temporal, so it holds references, never texts, labels or secrets.
import type { AugmenterName, RuleName, RuleSettings } from './augmenters.js';
import type { ModelName, Task } from './models.js';
import type { Command } from './options.js';
import type { ModelRef } from './pretrained.js';

/** The SHA-256 of something in the store. */
export type BlobId = string;

export interface ModelSpec {
  name: ModelName;
  encoder?: ModelRef;
  /** A GloVe file's absolute path and hash. */
  vectors?: ModelRef;
}

/** Training rows, with the rows that choose (`dev`) and the rows that score (`test`) what is trained on them. */
export interface Sample {
  shots: number | null;
  seed: number;
  /** Under cross-validation; counts from 1. */
  fold?: number;
  train: BlobId;
  dev?: BlobId;
  test?: BlobId;
}

/** Where a set of rows comes from. */
export type Source = 'test file' | 'dev file' | 'left-over rows' | 'cross-validation';

export interface RunSpec {
  command: Command;
  task: Task;
  samples: Sample[];
  scoredOn?: Source;
  chosenOn?: Source;
  models: ModelSpec[];
  augmenters: AugmenterName[];
  /** The `[label, name]` pairs that the user gave. */
  names: BlobId;
  lambada?: {
    generator: ModelRef;
    /** The encoder of `lambada`'s judge. */
    judge?: ModelRef;
    epochs?: number;
    /** A count for every class, or the blob of `[label, count]` pairs. */
    perClass?: number | BlobId;
  };
  rules?: RuleSettings | 'tuned';
}

/** All that decides a trained model. */
export interface Training {
  model: ModelSpec;
  train: BlobId;
  seed?: number;
  added?: BlobId;
  /** Draws fresh copies at every epoch. */
  rule?: RuleSettings & { name: RuleName };
}

/** Rows that an augmenter made, and its account of them. */
export interface Augmentation {
  added: BlobId;
  account: BlobId;
}

/** One model trained with one augmenter on one sample. `dev` and `test` are its predictions. */
export interface Cell {
  model?: ModelName;
  augmenter: AugmenterName;
  augmentation?: Augmentation;
  rule?: RuleSettings;
  dev?: BlobId;
  test?: BlobId;
}
