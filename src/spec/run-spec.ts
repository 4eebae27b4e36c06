// A run with nothing left to decide. It crosses Temporal, so it holds references, never texts, labels or secrets.
import type { MethodIndex } from './cells.js';
import type { Engine } from './engine.js';
import type { AugmenterName, Command, ModelName, TaskName } from './names.js';
import type { Endpoint, ModelRef } from './pretrained.js';
import type { Named } from './variants.js';

/** The SHA-256 of something in the store. */
export type BlobId = string;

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
}

export const membersOf = (model: ModelSpec): ModelSpec[] => model.members ?? [model];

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

/** Training rows, with the rows that choose (`dev`) and the rows that score (`test`) what is trained on them. */
export interface Sample {
  shots: number | null;
  /** Set if `shots` takes the whole file: the rows of its largest class, or its sentences. */
  available?: number;
  seed: number;
  /** Under cross-validation; counts from 1. */
  fold?: number;
  train: BlobId;
  dev?: BlobId;
  test?: BlobId;
  /** Texts without labels, none of which is in the other three. */
  unlabelled?: BlobId;
  /** Its cells, if it does not have them all. */
  methods?: MethodIndex[];
}

/** Where a set of rows comes from. */
export type Split = 'test file' | 'reserved rows' | 'dev file' | 'left-over rows' | 'cross-validation';

/** All that is done with one data set. A grid has one for each of its data sets. */
export interface RunSpec {
  command: Command;
  /** The data set's name in a grid. */
  data?: string;
  task: TaskName;
  samples: Sample[];
  /** What the model that is handed over trains on. */
  final?: Sample;
  scoredOn?: Split;
  chosenOn?: Split;
  models: (ModelSpec & Named<ModelName>)[];
  augmenters: AugmenterSpec[];
  /** The default-sized model that the best one teaches. It is handed over too. */
  student?: MethodIndex;
  /** The accuracy at which the model should answer, and texts that it should not answer. */
  target?: number;
  offTopic?: BlobId;
  /** The `[label, { name, description }]` pairs that the user gave. Before store format 4, each had a bare name. */
  names: BlobId;
  /** Whether the unlabelled texts are from `--unlabelled`, and so for `lambada` too. */
  ownUnlabelled?: true;
  /** The real rows that train the classifier which measures label fidelity. */
  referee?: BlobId;
  /** The names of `--mentions` and of the file's lookup tables. */
  mentions?: BlobId;
  /** The values that mentions stand for. */
  synonyms?: BlobId;
  /** The hashes of the texts that reviewers have rejected. */
  rejected?: BlobId;
  /** The `[hash, label]` pairs of the texts whose labels they have corrected. */
  corrected?: BlobId;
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

/** A trained model: its spec, and the blob of each member. */
export interface Trained {
  model: ModelSpec;
  members: BlobId[];
  /** In training the first member. */
  losses?: BlobId;
}

/** What one step asked of an endpoint. Cells that share the step have the same `id`. */
export interface Asked {
  id: BlobId;
  requests: number;
  tokens: number;
}

/** Rows that an augmenter made, and its account of them. */
export interface Augmentation {
  added: BlobId;
  account: BlobId;
  /** The candidates that were not kept, with the reasons. */
  dropped?: BlobId;
  /** The rows as they were made, if a review changed them. */
  unreviewed?: BlobId;
  use?: Asked[];
  /** The generator's losses in fine-tuning. */
  losses?: BlobId;
}

/** A model's size with its pretrained files, and its speed on the worker that trained it. */
export interface Weight {
  megabytes: number;
  textsPerSecond: number;
}

/** The blobs of a packed model, of what was measured of it, and of its `Weight`. */
export interface HandedOver {
  model: BlobId;
  trust: BlobId;
  weighed?: BlobId;
}
