import { clamp } from '../../../base/collections.js';
import { defineModel, RECURRENT_OPTIONS } from '../../entry.js';

export const lstm = defineModel({
  summary: 'a BiLSTM over word vectors, under two dense layers',
  tasks: ['classification'],
  version: 1,
  rank: 1,
  options: RECURRENT_OPTIONS,
  seeded: true,
  cost: ({ own }) => clamp(own / 900, 8, 40),
  code: async () => (await import('./lstm.js')).lstm,
});
