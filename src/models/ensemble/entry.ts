import { PRETRAINED } from '../../spec/pretrained.js';
import { defineModel, encoderOption } from '../entry.js';
import { prototype } from '../prototype/entry.js';

const encoder = encoderOption(PRETRAINED.largeSentences);

export const ensemble = defineModel({
  summary: 'prototype on a large and a small encoder',
  tasks: ['classification'],
  version: 1,
  rank: 7,
  options: { encoder },
  cost: (work) => 7 * prototype.cost(work),
  members: async (resolver) => [
    { name: 'prototype', encoder: await encoder.resolve!(resolver.given.encoder as string | undefined, resolver) },
    await resolver.model('prototype', {}),
  ],
});
