import { PRETRAINED } from '../../spec/pretrained.js';
import { defineModel, encoderOption } from '../entry.js';

export const embedding = defineModel({
  summary: 'logistic regression on a frozen sentence encoder',
  tasks: ['classification', 'multi-label'],
  version: 2,
  rank: 4,
  options: { encoder: encoderOption(PRETRAINED.sentences) },
  cost: ({ own, added, read }) => (own + added + read) / 4_000,
  code: async () => (await import('./code.js')).code,
});
