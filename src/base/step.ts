// A step is one stored computation. Its key, activity, title and dry run follow from its declaration.
import type { Engine } from './device.js';
import type { BlobId } from './hash.js';
import type { Job } from './job.js';
import type { ModelRef, Role } from './pretrained.js';
import type { Settings } from './settings.js';

/** What a step's code works with. Steps run one at a time in a process. */
export interface StepContext {
  job: Job;
  settings: Settings;
  blobs: {
    get(id: BlobId): Promise<Uint8Array>;
    put(bytes: Uint8Array): Promise<BlobId>;
    getJson<T>(id: BlobId): Promise<T>;
    putJson(value: unknown): Promise<BlobId>;
  };
  /** An endpoint's answers to one kind of question, which all steps share. */
  replies: {
    load<T>(topic: string): Promise<Map<string, T>>;
    save(topic: string, entries: [key: string, answer: unknown][]): Promise<void>;
  };
  /** Counts one request to an endpoint, unless the command has sent all that it may. */
  mayRequest: () => Promise<boolean>;
  /** Where a pretrained part is on disk, once it has been fetched. */
  locate: (ref: ModelRef, role: Role) => Promise<string>;
  /** Keeps the latest `room` of something that is slow to load, until another kind of step needs the memory. */
  keep: <T extends object>(identity: unknown, load: () => Promise<T>, room?: number) => Promise<T>;
}

/** Every string in a result is a blob, so a later step that takes it is keyed by its content. */
export type StepResult = { [field: string]: BlobId | number | undefined };

export interface Step<Inputs = never, Result = StepResult> {
  name: string;
  /** Raise it when a change gives other results, so that stored ones are not reused. */
  version: number;
  /** Shown while it runs, as in `generating`. */
  title: string;
  /** Whether it runs a neural network, so that it can use an accelerator and its result depends on the device. */
  accelerated?(inputs: Inputs): boolean;
  /** A dry run computes it, as it is quick and later steps cannot be counted without it. */
  quick?: true;
  /** Its blobs may be deleted once they have served. Its record stays, and leads to the results that were made from them. */
  disposable?: true;
  /** Loads its code, which workflows cannot. A step that trains gets `losses` in its result. */
  code(): Promise<(inputs: Inputs, context: StepContext) => Promise<Result>>;
}

type Code = (inputs: never, context: StepContext) => Promise<StepResult>;
type StepOf<Run> = Run extends (inputs: infer Inputs, context: StepContext) => Promise<infer Result>
  ? Step<Inputs, Result & { losses?: BlobId }>
  : never;

/** Gives a function that declares steps. The code of each is the export of its name in the module that `load` gives. */
export function stepsIn<Module>(load: () => Promise<Module>) {
  type Name = string & { [Key in keyof Module]: Module[Key] extends Code ? Key : never }[keyof Module];
  return <Own extends Name>(name: Own, step: Omit<StepOf<Module[Own]>, 'name' | 'code'>) =>
    ({ ...step, name, code: async () => (await load())[name] }) as unknown as StepOf<Module[Own]>;
}

export const always = () => true;

/** Where a step stands in its run. Only `engine` is part of its key. */
export interface StepInfo {
  run?: string;
  engine?: Engine;
  title: string;
  /** This activity's number from 0, and the count, among those that share the title. */
  part?: [number, number];
  /** A result was found lost, so even disposable ones are checked. */
  recompute?: boolean;
}

/**
 * Part of every run's id and task queue, so that only workers which compute alike share a run. A release raises it if a
 * step or a model has a new version, if reports change, or if the workflows cannot replay the recorded histories.
 */
export const RUN_VERSION = 5;

/** The types of failure that workflows and clients act on. */
export const FAILURES = {
  /** Bad input: never retried. */
  input: 'InputError',
  /** An input of the step is missing or corrupt, so the step that makes it must run again. */
  missingBlob: 'MissingBlob',
  /** Retried, and not counted against the step. */
  store: 'StoreUnavailable',
  diskFull: 'DiskFull',
  other: 'StepFailed',
} as const;
