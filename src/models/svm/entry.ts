import { defineModel } from '../entry.js';

export const svm = defineModel({
  summary: 'a linear SVM on TF-IDF',
  tasks: ['classification', 'multi-label'],
  version: 3,
  rank: 2,
  options: {},
  plain: true,
  script: 'svm',
  cost: ({ own, added, read }) => (own + 3 * added + read) / 45_000,
  code: async () => (await import('./svm.js')).svm,
});
