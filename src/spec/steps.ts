import type { Engine } from './engine.js';

interface StepEntry {
  /** Raise it when a change gives other results, so that stored ones are not reused. */
  version: number;
  /** Whether it runs a neural network, so that it can use an accelerator and its result depends on the device. */
  accelerated: boolean;
}

export const STEPS = {
  nameRows: { version: 1, accelerated: false },
  applyRule: { version: 1, accelerated: false },
  fineTune: { version: 2, accelerated: true },
  planGeneration: { version: 1, accelerated: false },
  generate: { version: 2, accelerated: true },
  ask: { version: 1, accelerated: false },
  judge: { version: 2, accelerated: true },
  filter: { version: 3, accelerated: true },
  applyRival: { version: 2, accelerated: true },
  listMentions: { version: 1, accelerated: true },
  filterSentences: { version: 1, accelerated: true },
  applyReview: { version: 1, accelerated: false },
  measure: { version: 1, accelerated: false },
  train: { version: 3, accelerated: true },
  evaluate: { version: 3, accelerated: true },
  handOver: { version: 1, accelerated: false },
} satisfies Record<string, StepEntry>;

export type StepName = keyof typeof STEPS;

/**
 * Part of every run's id and task queue, so that only workers which compute alike share a run. Raise it with a step's
 * version, when reports change, or when the workflows can no longer replay the recorded histories.
 */
export const RUN_VERSION = 3;

/** Where an activity stands in its run. Only `engine` is part of a step's key. */
export interface Place {
  run?: string;
  engine?: Engine;
  /** Tells the sample from the run's others. */
  sample?: string;
  title: string;
  /** This activity's number from 0, and the count, among those that share the title. */
  part?: [number, number];
}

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
