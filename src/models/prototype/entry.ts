import { PRETRAINED } from '../../base/pretrained.js';
import { stepsFor, type Duration } from '../../nn/epochs.js';
import { defineModel, encoderOption } from '../entry.js';

export const DURATION: Duration = { batchLength: 320, epochs: 4, leastSteps: 60, mostSteps: 200 };

export const prototype = defineModel({
  summary: 'a fine-tuned sentence encoder under a cosine head',
  tasks: ['classification', 'multi-label'],
  version: 6,
  rank: 5,
  options: { encoder: encoderOption(PRETRAINED.sentences) },
  seeded: true,
  cost: ({ own, added, read }) =>
    (own + added > 0 ? 1 + stepsFor(DURATION, own) / 20 + Math.min(added / 3_000, 60) : 0) + (own + read) / 10_000,
  code: async () => (await import('./code.js')).code,
});
