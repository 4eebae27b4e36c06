import { withDefault } from '../option.js';
import { whole } from '../../base/option-types.js';
import { PRETRAINED } from '../../base/pretrained.js';
import { defineModel, encoderOption } from '../entry.js';

export const centroid = defineModel({
  summary: 'the nearest class mean of a frozen encoder',
  tasks: ['classification'],
  version: 1,
  rank: 0,
  options: {
    encoder: encoderOption(PRETRAINED.sentences),
    scale: withDefault({ schema: whole(1, 100), value: 'n', help: 'how sure centroid is' }, 10),
  },
  cost: ({ own, added, read }) => (own + added + read) / 4_000,
  code: async () => (await import('./centroid.js')).centroid,
});
