import { clamp } from '../../base/collections.js';
import { PRETRAINED } from '../../spec/pretrained.js';
import { defineModel, encoderOption } from '../entry.js';

export const prototype = defineModel({
  summary: 'a fine-tuned sentence encoder under a cosine head',
  tasks: ['classification', 'multi-label'],
  version: 5,
  rank: 5,
  options: { encoder: encoderOption(PRETRAINED.sentences) },
  seeded: true,
  mostTokens: 64_000,
  cost({ own, added, read }) {
    const training =
      own + added > 0 ? clamp(own / 450, Math.min(10, 4 + (own + added) / 60), 35) + Math.min(added / 1_600, 80) : 0;
    return training + (own + read) / 6_000;
  },
  code: async () => (await import('./code.js')).code,
});
