import { sum } from '../../base/collections.js';
import { defineModel } from '../entry.js';
import type { ModelSpec } from '../spec.js';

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

/** A blend for long texts. Its encoders read only their openings, and `svm` the rest. It counts half as much as they do. */
export function withSvm(members: ModelSpec[]): ModelSpec[] {
  if (members.some(({ name }) => name === 'svm')) return members;
  return [...members, { name: 'svm', weight: sum(members.map(({ weight = 1 }) => weight)) / 2 }];
}
