// The models that give a label and entities at once. `svm` has a say in the label alone.
import { PRETRAINED, type Bilingual } from '../../base/pretrained.js';
import { stepsFor } from '../../nn/epochs.js';
import { bertCrf, DURATION } from '../crf/entry.js';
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
  version: 4,
  rank: 5,
  options: { encoder: encoderOption(SMALL) },
  seeded: true,
  cost: ({ own, read }) => 1 + stepsFor(DURATION, own) / 20 + (own + read) / 5_000,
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

/**
 * Two English encoders that were trained differently make different mistakes, and more so if only one learns the rules'
 * copies. `--encoder` takes the place of both.
 */
async function taggersOf(resolver: Resolver): Promise<ModelSpec[]> {
  const usual = { ...(await resolver.model('bert-crf')), weight: 1 };
  if (!resolver.english || resolver.given.encoder) return [usual];
  return [usual, { ...(await resolver.model('bert-crf', { encoder: SMALL.english })), weight: 1, withoutRules: true }];
}

export const blendCrf = defineModel({
  summary: 'prototype-crf averaged with svm, or for entities alone an average of two bert-crf',
  tasks: ['joint', 'ner'],
  version: 1,
  rank: 6,
  options: { encoder: encoderOption(SMALL) },
  cost: (work, model) =>
    model.members?.[0].name === 'bert-crf'
      ? (model.members.length > 1 ? 1.5 : 1) * bertCrf.cost(work, model)
      : prototypeCrf.cost(work, model) + svm.cost(work, model),
  members: (resolver) =>
    resolver.task === 'ner'
      ? taggersOf(resolver)
      : membersOn([resolver.effort === 'quick' ? PRETRAINED.sentences : SMALL], resolver),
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
