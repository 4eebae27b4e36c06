import { clamp } from '../../../base/collections.js';
import { PRETRAINED } from '../../../base/pretrained.js';
import { defineModel, encoderOption } from '../../entry.js';

export const bert = defineModel({
  summary: 'a fine-tuned BERT-family encoder under a linear head',
  tasks: ['classification'],
  version: 2,
  rank: 3,
  options: { encoder: encoderOption(PRETRAINED.words) },
  seeded: true,
  cost: ({ own, read }) => clamp(own / 110, 20, 370) + read / 1_200,
  code: async () => (await import('./bert.js')).bert,
});
