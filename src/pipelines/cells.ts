// A cell is one model trained with one augmenter on one sample.
import type { Augmentation, AugmenterName, RuleSettings } from '../augmenters/spec.js';
import type { BlobId } from '../base/hash.js';
import type { ModelName } from '../models/spec.js';
import { titleOf, type Variant } from '../models/variants.js';
import type { RunSpec, Sample } from './spec.js';

/** Positions among a run's specs, and among that spec's samples. */
export interface SampleAddress {
  data: number;
  sample: number;
}

/** A model with an augmenter. The variants are the settings that a grid gave them. */
export interface Method {
  model: ModelName;
  augmenter: AugmenterName;
  modelVariant?: Variant;
  augmenterVariant?: Variant;
}

/** The same by their positions in a spec. */
export interface MethodIndex {
  augmenter: number;
  model: number;
}

export const isMethod = (a: MethodIndex, b?: MethodIndex) => a.model === b?.model && a.augmenter === b.augmenter;

export type CellAddress = SampleAddress & MethodIndex;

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
  /** Stands for the versions of the steps that computed it. */
  computedBy?: string;
}

type Methods = Pick<RunSpec, 'augmenters' | 'models'>;

/** The cells of a sample, in the order that they run. Without one, every method of the spec. */
export function methodsOf({ augmenters, models }: Methods, sample?: Pick<Sample, 'methods'>): MethodIndex[] {
  if (sample?.methods) return sample.methods;
  return augmenters.flatMap(({ skips }, augmenter) =>
    models.flatMap(({ name }, model) => (name === skips && models.length > 1 ? [] : [{ augmenter, model }])),
  );
}

export function countCells(specs: readonly RunSpec[]): number {
  return specs
    .flatMap((spec) => spec.samples.map((sample) => methodsOf(spec, sample).length))
    .reduce((a, b) => a + b, 0);
}

export function methodAt({ models, augmenters }: Methods, at: MethodIndex): Method {
  const { name: model, variant: modelVariant } = models[at.model];
  const { name: augmenter, variant: augmenterVariant } = augmenters[at.augmenter];
  return { model, augmenter, modelVariant, augmenterVariant };
}

export function methodTitle({ model, modelVariant, augmenter, augmenterVariant }: Method): string {
  return `${titleOf(model, modelVariant)} with ${titleOf(augmenter, augmenterVariant)}`;
}

export const titleAt = (spec: Methods, at: MethodIndex) => methodTitle(methodAt(spec, at));

/** Tells a sample from the run's others, as in `seed 2, fold 1`. */
export function sampleTitle({ data, samples }: RunSpec, sample: Sample): string {
  const varies = (key: 'shots' | 'seed') => samples.some((other) => other[key] !== sample[key]);
  const size = sample.shots ? `${sample.shots} shots` : 'all rows';
  const parts = [data, varies('shots') && size, varies('seed') && `seed ${sample.seed}`];
  return [...parts, sample.fold && `fold ${sample.fold}`].filter(Boolean).join(', ');
}
