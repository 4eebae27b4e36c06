// With few rows, a blend of models that were trained differently does better than a choice among them.
import { sum } from '../../base/collections.js';
import { PRETRAINED, type Bilingual } from '../../base/pretrained.js';
import { TASKS } from '../../data/tasks/index.js';
import { defineModel, encoderOption } from '../entry.js';
import type { Resolver } from '../option.js';
import { prototype } from '../prototype/entry.js';
import type { ModelSpec } from '../spec.js';

/** The scores of e5 lie much closer together than those of the others, so it counts for more. */
const WEIGHT = { topics: 1, queries: 3, svm: 0.4 };
/** In `ensemble`. */
const BESIDE_LARGE = { topics: 0.33, largeQueries: 2, queries: 1.33 };

/** Whether a text is on the rows' subject at all is better told by an encoder that knows topics. */
const CLOSENESS_WEIGHT = { topics: 3, queries: 1 };

type Member = [encoder: string, weight: number];

/** `prototype` on each encoder. Where there is no e5 to differ from the others, `svm` does. */
async function blendOf(encoders: Member[], queries: Member[], resolver: Resolver): Promise<ModelSpec[]> {
  // For several labels, one encoder already takes twice the steps.
  const hasQueries = resolver.english && !resolver.given.encoder && !TASKS[resolver.task].heads.includes('labels');
  const members: ModelSpec[] = [];
  async function add(some: Member[], closenessWeight?: number) {
    for (const [encoder, weight] of some)
      members.push({ ...(await resolver.model('prototype', { encoder })), weight, closenessWeight });
  }
  if (!hasQueries) {
    await add(encoders);
    return [...members, { name: 'svm', weight: WEIGHT.svm }];
  }
  await add(encoders, CLOSENESS_WEIGHT.topics);
  await add(queries, CLOSENESS_WEIGHT.queries);
  // Encoders read only the opening of a long text, so `svm` reads the rest, and counts half as much as they do.
  if (resolver.long) members.push({ name: 'svm', weight: sum(members.map(({ weight }) => weight!)) / 2 });
  return members;
}

const hasOneKind = ({ members = [] }: ModelSpec) => members.every(({ closenessWeight }) => !closenessWeight);
const usual = (encoders: Bilingual, { english }: Resolver) => encoders[english ? 'english' : 'multilingual'];
const chosen = (encoders: Bilingual, resolver: Resolver) =>
  (resolver.given.encoder as string | undefined) ?? usual(encoders, resolver);

export const blend = defineModel({
  summary: 'an average of small fine-tuned sentence encoders',
  tasks: ['classification', 'multi-label'],
  version: 1,
  rank: 6,
  options: { encoder: encoderOption(PRETRAINED.sentences) },

  cost: (work, model) => (hasOneKind(model) ? 2 : 3) * prototype.cost(work, model),
  members: (resolver) =>
    blendOf(
      [[chosen(PRETRAINED.sentences, resolver), WEIGHT.topics]],
      [[PRETRAINED.queries.small, WEIGHT.queries]],
      resolver,
    ),
});

export const ensemble = defineModel({
  summary: 'blend with two large encoders added',
  tasks: ['classification', 'multi-label'],
  version: 2,
  rank: 7,
  options: { encoder: encoderOption(PRETRAINED.largeSentences) },
  cost: (work, model) => (hasOneKind(model) ? 10 : 15) * prototype.cost(work, model),
  members(resolver) {
    const large: Member = [chosen(PRETRAINED.largeSentences, resolver), WEIGHT.topics];
    return blendOf(
      [large, [usual(PRETRAINED.sentences, resolver), BESIDE_LARGE.topics]],
      [
        [PRETRAINED.queries.large, BESIDE_LARGE.largeQueries],
        [PRETRAINED.queries.small, BESIDE_LARGE.queries],
      ],
      resolver,
    );
  },
});
