// The two controls, which show what can be had without making up text.
import { stepsIn } from '../../base/step.js';
import { defineAugmenter, type AugmenterContext } from '../entry.js';

const FREE = { options: {}, isControl: true, cost: () => ({ seconds: 0, added: 0 }) } as const;

export const none = defineAugmenter({
  ...FREE,
  summary: 'your rows alone',
  tasks: ['classification', 'multi-label', 'ner', 'joint'],
  rank: 0,
  steps: [],
  run: () => Promise.resolve({}),
});

const nameRows = stepsIn(() => import('./steps.js'))('nameRows', {
  version: 3,
  title: 'naming the classes',
  quick: true,
});

export const namesAsRows = ({ step, sample, spec }: AugmenterContext) =>
  step(nameRows, { task: spec.task, train: sample.train, names: spec.names });

export const namesAlone = defineAugmenter({
  ...FREE,
  summary: "each label's name and description as rows",
  tasks: ['classification', 'multi-label', 'joint'],
  rank: 2,
  names: 'needed',
  steps: [nameRows],
  run: namesAsRows,
});
