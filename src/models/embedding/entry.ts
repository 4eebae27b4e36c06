import { PRETRAINED } from '../../base/pretrained.js';
import { defineModel, encoderOption } from '../entry.js';

export const embedding = defineModel({
  summary: 'logistic regression on a frozen sentence encoder',
  tasks: ['classification', 'multi-label'],
  version: 2,
  rank: 4,
  options: { encoder: encoderOption(PRETRAINED.sentences) },
  cost: ({ own, added }) => added / 6_000 + own / 100_000,
  sharedCost: ({ own, read }) => (own + read) / 6_000,
  code: async () => (await import('./embedding.js')).code,
});
