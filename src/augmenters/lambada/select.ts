// Step 4, as every variant of LAMBADA takes it.
import type { BlobId } from '../../spec/run-spec.js';
import type { Workflow } from '../entry.js';
import type { FilterInputs } from './step-code.js';
import { filter } from './steps.js';

type Judged = Omit<FilterInputs, 'name' | 'task' | 'train' | 'wanted' | 'seed'>;

/** Keeps as many of the judged candidates as the plan wants. */
export const select = ({ name, step, sample, spec }: Workflow, { wanted }: { wanted: BlobId }, judged: Judged) =>
  step(filter, { name, task: spec.task, train: sample.train, wanted, seed: sample.seed, ...judged });
