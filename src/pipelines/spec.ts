// A run with nothing left to decide. It crosses Temporal, so it holds references, never texts, labels or secrets.
import type { AugmenterSpec } from '../augmenters/spec.js';
import type { Engine } from '../base/device.js';
import type { BlobId } from '../base/hash.js';
import type { TaskName } from '../data/tasks/task.js';
import type { ModelName, ModelSpec } from '../models/spec.js';
import type { Named } from '../models/variants.js';
import type { Failure, MethodIndex } from './cells.js';

/** Training rows, with the rows that choose (`dev`) and the rows that score (`test`) what is trained on them. */
export interface Sample {
  shots: number | null;
  /** Set if `shots` takes the whole file: the rows of its largest class, or its sentences. */
  available?: number;
  seed: number;
  /** Under cross-validation; counts from 1. */
  fold?: number;
  /** Of a fold of `train`: its model is compared with no other, so it may train for fewer steps. */
  brief?: true;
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
  /** What the final model trains on. */
  final?: Sample;
  scoredOn?: Split;
  chosenOn?: Split;
  models: (ModelSpec & Named<ModelName>)[];
  augmenters: AugmenterSpec[];
  /** Of `train`: the method of its model. */
  recipe?: MethodIndex;
  /** The default-sized model that the best one teaches. It is packaged too. */
  student?: MethodIndex;
  /** The accuracy at which the model should answer, and texts that it should not answer. */
  target?: number;
  offTopic?: BlobId;
  /** Set if it learns silence: the labels that ask for it, the dev and test rows of those, unlabelled traffic, and the share to assume. */
  outOfScope?: { labels?: BlobId; dev?: BlobId; test?: BlobId; traffic?: BlobId; assumed?: number };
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
  /** The names of the columns that made the texts. */
  textColumns?: BlobId;
  /** Those of the file that are named for a type. */
  regexes?: BlobId;
  /** The hashes of the texts that reviewers have rejected. */
  rejected?: BlobId;
  /** The `[hash, label]` pairs of the texts whose labels they have corrected. */
  corrected?: BlobId;
  /** With a higher one the same command is another run, which asks for the rest. */
  maxRequests?: number;
  engine?: Engine;
  register?: Registration;
}

export const DEFAULT_ALIAS = 'production';

/** Reads the `NAME` or `NAME@ALIAS` of `--register`. */
export function nameAndAlias(register: string): Pick<Registration, 'name' | 'alias'> {
  const [name, alias = DEFAULT_ALIAS] = register.split('@');
  return { name, alias };
}

/** The named model that gets the run's best as a version, and the alias that the version may take. */
export interface Registration {
  name: string;
  alias: string;
  /** Counts a schedule's versions, so that data which changes back gives a new one too. */
  firing?: number;
}

/** A model's size with its pretrained files, and its speed on the worker that trained it. */
export interface ModelSize {
  megabytes: number;
  textsPerSecond: number;
}

/** The blobs of a packed model, of what was measured of it, and of the account of its new rows. */
export interface Packaged {
  model: BlobId;
  trust: BlobId;
  size?: BlobId;
  account?: BlobId;
}

export type Command = 'augment' | 'train' | 'run';

export type Outcome =
  /** `models` has the final model of each data set, and `students` the smaller one that it taught.
   * `draft` is the report before those were measured. It is named here so that it goes with the run. */
  | { state: 'finished'; report: BlobId; draft?: BlobId; models?: (BlobId | null)[]; students?: (BlobId | null)[] }
  | { state: 'cancelled' }
  | ({ state: 'failed' } & Failure);
