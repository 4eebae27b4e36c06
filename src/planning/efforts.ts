// What each task trains when the user does not say.
import type { AugmenterName, Effort, ModelName, TaskName } from '../spec/names.js';

interface Defaults {
  /** What `run` compares. */
  models: ModelName[];
  augmenters: AugmenterName[];
  /** What `augment` uses. */
  augmenter: AugmenterName;
  /** What labels new rows. */
  teacher: ModelName;
}

const CLASSES = {
  augmenters: ['label-names', 'lambada'],
  augmenter: 'lambada',
  teacher: 'prototype',
} satisfies Partial<Defaults>;
const ENTITIES = { augmenters: ['all'], augmenter: 'all', teacher: 'bert-crf' } satisfies Partial<Defaults>;

export const DEFAULTS: Record<TaskName, Record<Effort, Defaults>> = {
  classification: {
    quick: { ...CLASSES, models: ['svm', 'embedding'], augmenters: ['label-names'] },
    normal: { ...CLASSES, models: ['svm', 'embedding', 'prototype'] },
    best: { ...CLASSES, models: ['svm', 'embedding', 'prototype', 'ensemble'], teacher: 'ensemble' },
  },
  ner: {
    quick: { ...ENTITIES, models: ['bilstm-crf'] },
    normal: { ...ENTITIES, models: ['bert-crf'] },
    best: { ...ENTITIES, models: ['bilstm-crf', 'bert-crf'], augmenters: ['all', 'lambada'] },
  },
};

export const defaultsFor = (task: TaskName, effort: Effort = 'normal') => DEFAULTS[task][effort];
