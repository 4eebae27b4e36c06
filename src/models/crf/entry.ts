import { clamp } from '../../base/collections.js';
import { PRETRAINED } from '../../base/pretrained.js';
import { stepsFor, type Duration } from '../../nn/epochs.js';
import { defineModel, encoderOption, RECURRENT_OPTIONS } from '../entry.js';

/** For a pretrained encoder under a CRF. */
export const DURATION: Duration = { batchLength: 160, epochs: 5, leastSteps: 200, mostSteps: 2000 };

export const bilstmCrf = defineModel({
  summary: 'a BiLSTM over word vectors, under a CRF',
  tasks: ['ner'],
  version: 2,
  rank: 1,
  options: RECURRENT_OPTIONS,
  seeded: true,
  cost: ({ own }) => clamp(own / 800, 10, 100),
  code: async () => (await import('./taggers.js')).bilstmCrf,
});

export const bertCrf = defineModel({
  summary: 'a fine-tuned BERT-family encoder under a CRF',
  tasks: ['ner'],
  version: 5,
  rank: 5,
  options: { encoder: encoderOption(PRETRAINED.taggers, { lowerLayers: true }) },
  seeded: true,
  cost: ({ own, read }) => 2 + stepsFor(DURATION, own) / 8 + read / 1_500,
  code: async () => (await import('./taggers.js')).bertCrf,
});
