// A cell is one model trained with one augmenter on one sample.
import type { RuleSettings } from './augmenters.js';
import type { Augmentation, BlobId, RunSpec, Sample } from './run-spec.js';
import { titleOf } from './settings.js';

/** Positions among a run's specs, and among that spec's samples. */
export interface SampleAddress {
  data: number;
  sample: number;
}

/** Positions among a spec's augmenters and models. */
export interface Pairing {
  augmenter: number;
  model: number;
}

export type CellAddress = SampleAddress & Pairing;

/** Of an augmenter's new rows, each from 0 to 100. */
export type Measures = { fidelity?: number; novelty?: number; diversity?: number };

/** `explanation` is the whole message, which is kept out of Temporal because it may quote a text. */
export interface Failure {
  badInput: boolean;
  message: string;
  explanation?: BlobId;
}

/** What came of a cell. `dev` and `test` are its predictions. */
export interface Cell {
  augmentation?: Augmentation;
  measures?: Measures;
  rule?: RuleSettings;
  dev?: BlobId;
  test?: BlobId;
  /** The model's losses in training. */
  losses?: BlobId;
  failure?: Failure;
}

/** The cells of each sample, in the order that they run. */
export function pairingsOf({ augmenters, models }: Pick<RunSpec, 'augmenters' | 'models'>): Pairing[] {
  return augmenters.flatMap(({ skips }, augmenter) =>
    models.flatMap(({ name }, model) => (name === skips ? [] : [{ augmenter, model }])),
  );
}

export function countCells(specs: readonly RunSpec[]): number {
  return specs.reduce((count, spec) => count + spec.samples.length * pairingsOf(spec).length, 0);
}

export function pairingTitle({ augmenters, models }: Pick<RunSpec, 'augmenters' | 'models'>, at: Pairing): string {
  return [models[at.model], augmenters[at.augmenter]].map(({ name, variant }) => titleOf(name, variant)).join(' with ');
}

/** Tells a sample from the run's others, as in `seed 2, fold 1`. */
export function sampleTitle({ data, samples }: RunSpec, sample: Sample): string {
  const varies = (key: 'shots' | 'seed') => samples.some((other) => other[key] !== sample[key]);
  const size = sample.shots ? `${sample.shots} shots` : 'all rows';
  const parts = [data, varies('shots') && size, varies('seed') && `seed ${sample.seed}`];
  return [...parts, sample.fold && `fold ${sample.fold}`].filter(Boolean).join(', ');
}
