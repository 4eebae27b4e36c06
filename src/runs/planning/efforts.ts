// What each task trains when the user does not say.
import type { AugmenterName } from '../../augmenters/spec.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Effort } from '../../models/option.js';
import type { ModelName } from '../../models/spec.js';

interface Defaults {
  /** What `run` compares. `train` has the last of the models. */
  models: ModelName[];
  augmenters: AugmenterName[];
  /** What `train` uses, unless it is given a generator or unlabelled texts. */
  baseline: AugmenterName;
  /** What `augment` uses. */
  augmenter: AugmenterName;
  /** What labels new rows. */
  teacher: ModelName;
  /** The smaller model that is packaged beside the best one. */
  student?: { model: ModelName; augmenter: AugmenterName };
}

const CLASSES = {
  augmenters: ['label-names', 'lambada'],
  baseline: 'label-names',
  augmenter: 'lambada',
  teacher: 'blend',
} satisfies Partial<Defaults>;
const ENTITIES = {
  augmenters: ['all'],
  baseline: 'all',
  augmenter: 'mr',
  teacher: 'bert-crf',
} satisfies Partial<Defaults>;
const SETS = { ...CLASSES, augmenters: ['label-names'] } satisfies Partial<Defaults>;
const BOTH = {
  ...CLASSES,
  augmenters: ['label-names', 'mr'],
  baseline: 'mr',
  teacher: 'blend-crf',
} satisfies Partial<Defaults>;

export const DEFAULTS: Record<TaskName, Record<Effort, Defaults>> = {
  classification: {
    quick: { ...CLASSES, models: ['svm', 'embedding'], augmenters: ['label-names'], teacher: 'prototype' },
    normal: { ...CLASSES, models: ['svm', 'embedding', 'blend'] },
    best: {
      ...CLASSES,
      models: ['svm', 'embedding', 'blend', 'ensemble'],
      augmenters: ['label-names', 'lambada', 'distillation'],
      teacher: 'ensemble',
      student: { model: 'blend', augmenter: 'distillation' },
    },
  },
  'multi-label': {
    quick: { ...SETS, models: ['svm', 'embedding'], teacher: 'prototype' },
    normal: { ...SETS, models: ['svm', 'blend'] },
    best: {
      ...CLASSES,
      models: ['svm', 'embedding', 'blend', 'ensemble'],
      teacher: 'ensemble',
      student: { model: 'blend', augmenter: 'distillation' },
      augmenters: ['label-names', 'distillation'],
    },
  },
  joint: {
    quick: { ...BOTH, models: ['blend-crf'], baseline: 'label-names', augmenters: ['label-names'] },
    normal: { ...BOTH, models: ['blend-crf'] },
    best: {
      ...BOTH,
      models: ['blend-crf', 'ensemble-crf'],
      augmenters: ['label-names', 'mr', 'lambada'],
      teacher: 'ensemble-crf',
      student: { model: 'blend-crf', augmenter: 'lambada' },
    },
  },
  ner: {
    quick: { ...ENTITIES, models: ['bilstm-crf'] },
    normal: { ...ENTITIES, models: ['blend-crf'] },
    best: { ...ENTITIES, models: ['bilstm-crf', 'blend-crf'], augmenters: ['all', 'lambada'] },
  },
};

export const defaultsFor = (task: TaskName, effort: Effort = 'normal') => DEFAULTS[task][effort];
