// With few rows, a blend of models that were trained differently does better than a choice among them.
import type { Resolver } from '../../spec/option.js';
import { PRETRAINED, type Bilingual } from '../../spec/pretrained.js';
import type { ModelSpec } from '../../spec/run-spec.js';
import { TASKS } from '../../tasks/index.js';
import { defineModel, encoderOption } from '../entry.js';
import { prototype } from '../prototype/entry.js';
import { svm } from '../svm/entry.js';

/** Beside encoders that count 1 together. */
const SVM_WEIGHT = 0.4;

/** For several labels, one encoder already has two views of a text, and takes twice the steps. */
const takesQueries = ({ english, task }: Resolver) => english && !TASKS[task].heads.includes('labels');

/** `prototype` on each encoder, and `svm`. */
async function blendOf(encoders: string[], { model }: Resolver): Promise<ModelSpec[]> {
  const members: ModelSpec[] = [];
  for (const encoder of encoders)
    members.push({ ...(await model('prototype', { encoder })), weight: 1 / encoders.length });
  return [...members, { name: 'svm', weight: SVM_WEIGHT }];
}

const usual = (encoders: Bilingual, { english }: Resolver) => encoders[english ? 'english' : 'multilingual'];

export const blend = defineModel({
  summary: 'prototype on two small encoders, blended with svm',
  tasks: ['classification', 'multi-label'],
  version: 1,
  rank: 6,
  options: { encoder: encoderOption(PRETRAINED.sentences) },
  mostTokens: prototype.mostTokens,
  cost: (work) => 3 * prototype.cost(work) + svm.cost(work),
  members(resolver) {
    const given = resolver.given.encoder as string | undefined;
    const second = takesQueries(resolver) ? [PRETRAINED.queries.small] : [];
    return blendOf(given ? [given] : [usual(PRETRAINED.sentences, resolver), ...second], resolver);
  },
});

export const ensemble = defineModel({
  summary: 'prototype on large and small encoders, blended with svm',
  tasks: ['classification', 'multi-label'],
  version: 2,
  rank: 7,
  options: { encoder: encoderOption(PRETRAINED.largeSentences) },
  cost: (work) => 13 * prototype.cost(work),
  members(resolver) {
    const large = (resolver.given.encoder as string | undefined) ?? usual(PRETRAINED.largeSentences, resolver);
    const others = takesQueries(resolver) && !resolver.given.encoder ? [PRETRAINED.queries.large] : [];
    return blendOf([large, ...others, usual(PRETRAINED.sentences, resolver)], resolver);
  },
});
