// The steps that LAMBADA and its variants take before and after the writing.
import type { BlobId } from '../../base/hash.js';
import { stepsIn } from '../../base/step.js';
import type { AugmenterContext } from '../entry.js';
import type { FilterInputs } from './step-code.js';

const defineStep = stepsIn(() => import('./step-code.js'));

export const planGeneration = defineStep('planGeneration', { version: 4, title: 'planning', quick: true });
export const screen = defineStep('screen', { version: 4, title: 'screening' });
export const filter = defineStep('filter', { version: 10, title: 'filtering' });

/** How many rows each class wants, with `oversampling` candidates for each. */
export const planFor = (
  { step, sample }: AugmenterContext,
  oversampling: number,
  { perClass, share }: { perClass?: number | BlobId; share?: number },
) => step(planGeneration, { train: sample.train, oversampling, perClass, share });

type Scored = Omit<FilterInputs, 'name' | 'task' | 'train' | 'wanted' | 'seed'>;

/** Keeps as many of the scored candidates as the plan wants. */
export const select = (
  { name, step, sample, spec }: AugmenterContext,
  { wanted }: { wanted: BlobId },
  scored: Scored,
) => step(filter, { name, task: spec.task, train: sample.train, wanted, seed: sample.seed, ...scored });
