// A run with nothing left to decide. It crosses Temporal, so it holds references, never texts, labels or secrets.
import type { AugmenterName, RuleName, RuleSettings } from './augmenters.js';
import type { Engine } from './engine.js';
import type { ModelName, Task } from './models.js';
import type { Command } from './options.js';
import type { Endpoint, ModelRef } from './pretrained.js';
import type { Method, Variant } from './settings.js';

/** The SHA-256 of something in the store. */
export type BlobId = string;

export interface ModelSpec {
  name: ModelName;
  encoder?: ModelRef;
  /** A GloVe file's absolute path and hash. */
  vectors?: ModelRef;
  /** Of an ensemble. Each is trained by itself. */
  members?: ModelSpec[];
}

export const membersOf = (model: ModelSpec): ModelSpec[] => model.members ?? [model];

export interface AugmenterSpec extends Method<AugmenterName> {
  generator?: ModelRef | Endpoint;
  epochs?: number;
  /** Of `lambada`. */
  judge?: ModelSpec;
  masked?: ModelRef;
  /** A count for every class, or the blob of `[label, count]` pairs. */
  perClass?: number | BlobId;
  /** The share of the usual number of new rows. */
  share?: number;
  /** Of `eda`. */
  p?: number;
  rule?: RuleSettings | 'tuned';
  /** A model that is not trained with it. */
  skips?: ModelName;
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
  /** Texts without labels, none of which is in the other three. */
  unlabelled?: BlobId;
}

/** Where a set of rows comes from. */
export type Source = 'test file' | 'reserved rows' | 'dev file' | 'left-over rows' | 'cross-validation';

/** All that is done with one data set. A grid has one for each of its data sets. */
export interface RunSpec {
  command: Command;
  /** The data set's name in a grid. */
  data?: string;
  task: Task;
  samples: Sample[];
  /** What the model that is handed over trains on. */
  final?: Sample;
  scoredOn?: Source;
  chosenOn?: Source;
  models: (ModelSpec & { variant?: Variant })[];
  augmenters: AugmenterSpec[];
  /** The `[label, name]` pairs that the user gave. */
  names: BlobId;
  /** Whether the unlabelled texts are from `--unlabelled`, and so for `lambada` too. */
  ownUnlabelled?: true;
  /** The real rows that train the classifier which measures label fidelity. */
  referee?: BlobId;
  /** The names of `--mentions`. */
  mentions?: BlobId;
  /** The hashes of the texts that reviewers have rejected. */
  rejected?: BlobId;
  engine?: Engine;
  register?: Registration;
}

/** The named model that gets the run's best as a version, and the alias that the version may take. */
export interface Registration {
  name: string;
  alias: string;
  /** Counts a schedule's versions, so that data which changes back gives a new one too. */
  firing?: number;
}

/** All that decides a trained model. */
export interface Training {
  model: ModelSpec;
  train: BlobId;
  seed?: number;
  added?: BlobId;
  /** Draws fresh copies at every epoch. */
  rule?: RuleSettings & { name: RuleName; mentions?: BlobId; rejected?: BlobId };
}

/** Rows that an augmenter made, and its account of them. */
export interface Augmentation {
  added: BlobId;
  account: BlobId;
  /** The candidates that were not kept, with the reasons. */
  dropped?: BlobId;
  /** The generator's losses in fine-tuning. */
  losses?: BlobId;
}
