import { PRETRAINED } from '../../base/pretrained.js';
import { defineModel, encoderOption } from '../entry.js';

export const staticVectors = defineModel({
  summary: 'token vectors under a linear head, with no network: small, fast and plain JavaScript',
  tasks: ['classification'],
  version: 2,
  rank: 3,
  options: { encoder: encoderOption(PRETRAINED.sentences) },
  seeded: true,
  script: 'static',
  cost: ({ own, added }) => 20 + own / 4_000 + added / 10_000,
  code: async () => (await import('./static.js')).staticModel,
});
