// The models that give a label and entities at once. `svm` has a say in the label alone.
import { clamp } from '../../base/collections.js';
import { PRETRAINED, type Bilingual } from '../../base/pretrained.js';
import { defineModel, encoderOption } from '../entry.js';
import type { Resolver } from '../option.js';
import type { ModelSpec } from '../spec.js';
import { svm } from '../svm/entry.js';

const SMALL: Bilingual = { english: PRETRAINED.queries.small, multilingual: PRETRAINED.sentences.multilingual };
const LARGE: Bilingual = { english: PRETRAINED.queries.large, multilingual: PRETRAINED.largeSentences.multilingual };
/** Beside encoders that count 1 together. */
const SVM_WEIGHT = 0.4;

export const prototypeCrf = defineModel({
  summary: 'a fine-tuned sentence encoder under a cosine head and a CRF',
  tasks: ['joint'],
  version: 2,
  rank: 5,
  options: { encoder: encoderOption(SMALL) },
  seeded: true,
  cost: ({ own, read }) => clamp(own / 250, 30, 270) + (own + read) / 2_000,
  code: async () => (await import('./prototype-crf.js')).prototypeCrf,
});

/** `--encoder` takes the place of the first encoder. */
async function membersOn(encoders: Bilingual[], resolver: Resolver): Promise<ModelSpec[]> {
  const { given, english } = resolver;
  const members: ModelSpec[] = [];
  for (const [i, usual] of encoders.entries()) {
    const encoder = (i === 0 && given.encoder) || usual[english ? 'english' : 'multilingual'];
    members.push({ ...(await resolver.model('prototype-crf', { encoder })), weight: 1 / encoders.length });
  }
  return [...members, { name: 'svm', weight: SVM_WEIGHT }];
}

export const blendCrf = defineModel({
  summary: 'prototype-crf, with its label blended with that of svm',
  tasks: ['joint'],
  version: 1,
  rank: 6,
  options: { encoder: encoderOption(SMALL) },
  cost: (...work) => prototypeCrf.cost(...work) + svm.cost(...work),
  members: (resolver) => membersOn([SMALL], resolver),
});

export const ensembleCrf = defineModel({
  summary: 'prototype-crf on a large and a small encoder, blended with svm',
  tasks: ['joint'],
  version: 1,
  rank: 7,
  options: { encoder: encoderOption(LARGE) },
  cost: (...work) => 4 * prototypeCrf.cost(...work),
  members: (resolver) => membersOn([LARGE, SMALL], resolver),
});
