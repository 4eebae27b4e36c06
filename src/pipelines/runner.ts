// What a pipeline is given. Temporal, this process and a dry run each make one, and none knows a pipeline's order.
import type { BlobId } from '../base/hash.js';
import type { Step, StepInfo } from '../base/step.js';
import type { Cell, CellAddress, Failure, MethodIndex, SampleAddress } from './cells.js';
import type { Outcome, Packaged, Registration, RunSpec, Sample } from './spec.js';

/** Finds a step's result, or computes it. */
export type Execute = <Inputs, Result>(step: Step<Inputs, Result>, inputs: Inputs, info: StepInfo) => Promise<Result>;

export interface PipelineInput {
  run: string;
  /** How many samples, and how many shards of one, are worked on at once. */
  concurrency: number;
}

/** All that is needed to work on one sample. */
export interface SampleInput {
  run: string;
  title: string;
  spec: Omit<RunSpec, 'samples'>;
  sample: Sample;
}

/** `peers` are the scored samples that have the final one's rows, whole or in folds. */
export type FinalInput = SampleInput & { peers: Sample[] };

/** The models of one data set. */
export interface Packages {
  best?: Packaged;
  student?: Packaged;
  register?: Registration;
}

/** A run's spec and results stay in the store, so that no payload or history grows with a grid. */
export interface Records {
  /** The next samples with work left, from position `from` among all of the run's, and where to look after them. */
  nextSamples(run: string, from: number): Promise<{ samples: SampleAddress[]; next?: number }>;
  /** `left` has the sample's unfinished cells. */
  loadSample(run: string, address: SampleAddress): Promise<SampleInput & { left: MethodIndex[] }>;
  /** Null for a run of store format 1 or 2, which has no final model. */
  loadFinal(run: string, data: number): Promise<FinalInput | null>;
  recordCell(run: string, address: CellAddress, cell: Cell): Promise<void>;
  /** The report on the cells, with each data set's best method, or why there is none. */
  summarise(run: string): Promise<{ report: BlobId; best: MethodIndex[] } | { failure: Failure }>;
  /** Adds what was measured of the models to a report. */
  completeReport(report: BlobId, packages: Packages[]): Promise<BlobId>;
  register(registering: Registration & { run: string; data: number; model: BlobId; report: BlobId }): Promise<void>;
  /** Deletes blobs. The steps that made them keep their records. */
  discard(blobs: BlobId[]): Promise<void>;
  recordOutcome(run: string, outcome: Outcome): Promise<void>;
}

export interface Runner {
  step: Execute;
  records: Records;
  /** Runs a part of a pipeline, which a durable runner gives a history of its own. `id` is unique within the run. */
  child<Input, Result>(part: Part<Input, Result>, id: string, input: Input): Promise<Result>;
  /** What a step failed with. It is undefined for an error that should end the whole run as it is. */
  failureOf(error: unknown): (Failure & { type?: string }) | undefined;
  /** Only a durable runner keeps a history. `continueWith` starts the part again in a new one, and never returns. */
  history?: { isLong(): boolean; continueWith(input: object): Promise<never> };
}

export interface Part<Input, Result> {
  /** The type of its workflow. */
  name: string;
  run(runner: Runner, input: Input): Promise<Result>;
}
