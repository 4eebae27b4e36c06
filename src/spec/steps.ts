interface StepEntry {
  /** Raise it when a change gives other results, so that stored ones are not reused. */
  version: number;
  /** Whether it runs a neural network, so that it can use an accelerator and its result depends on the device. */
  accelerated: boolean;
}

export const STEPS = {
  nameRows: { version: 1, accelerated: false },
  applyRule: { version: 1, accelerated: false },
  fineTune: { version: 1, accelerated: true },
  planGeneration: { version: 1, accelerated: false },
  generate: { version: 1, accelerated: true },
  ask: { version: 1, accelerated: false },
  judge: { version: 1, accelerated: true },
  filter: { version: 2, accelerated: true },
  applyRival: { version: 1, accelerated: true },
  measure: { version: 1, accelerated: false },
  train: { version: 2, accelerated: true },
  evaluate: { version: 2, accelerated: true },
  handOver: { version: 1, accelerated: false },
} satisfies Record<string, StepEntry>;

export type StepName = keyof typeof STEPS;

/**
 * Part of every run's id and workflow id. Raise it when reports change, or when the workflows can no longer replay the
 * recorded histories. An unfinished run then gets a new workflow, which finds its finished steps in the store.
 */
export const RUN_VERSION = 2;

/** Where an activity stands in its run. It is for showing progress, and is no part of a step's key. */
export interface Place {
  run: string;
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
  diskFull: 'DiskFull',
  other: 'StepFailed',
} as const;

/** The queue of the compute worker that belongs to a control worker's queue. */
export const computeQueueOf = (controlQueue: string) => `${controlQueue}-compute`;
