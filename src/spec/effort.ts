import type { AugmenterName } from './augmenters.js';
import type { ModelName, Task } from './models.js';

interface EffortEntry {
  /** What `run` compares unless the user says. Of equal scores the first wins, so the cheapest come first. */
  models: Record<Task, ModelName[]>;
  augmenters: Record<Task, AugmenterName[]>;
  /** What labels the rows of `lambada`. */
  judge: 'prototype' | 'ensemble';
  /** The share of the usual number of new rows. */
  share?: number;
}

const AUGMENTERS: EffortEntry['augmenters'] = { classification: ['label-names', 'lambada'], ner: ['all'] };

const TABLE = {
  quick: {
    models: { classification: ['svm', 'embedding'], ner: ['bilstm-crf'] },
    augmenters: { ...AUGMENTERS, classification: ['label-names'] },
    judge: 'prototype',
    share: 0.25,
  },
  normal: {
    models: { classification: ['svm', 'embedding', 'prototype'], ner: ['bert-crf'] },
    augmenters: AUGMENTERS,
    judge: 'prototype',
  },
  best: {
    models: { classification: ['svm', 'embedding', 'prototype', 'ensemble'], ner: ['bilstm-crf', 'bert-crf'] },
    augmenters: { ...AUGMENTERS, ner: ['all', 'lambada'] },
    judge: 'ensemble',
  },
} satisfies Record<string, EffortEntry>;

export type Effort = keyof typeof TABLE;
export const EFFORTS: Record<Effort, EffortEntry> = TABLE;
export const DEFAULT_EFFORT: Effort = 'normal';
