// Mention replacement (Dai & Adel 2020): with probability p, a mention becomes a training mention of its type, drawn
// by frequency and possibly itself. If names of that type are listed, half of the draws are from the list.
import { groupBy } from '../../base/collections.js';
import type { Transformation } from './rule.js';
import type { Segment } from './sentence.js';

const wording = ({ tokens }: Segment) => tokens.map(({ text }) => text).join(' ');

export const mr: Transformation = {
  name: 'mr',
  obstacle: 'no mention of a type that has another mention',
  learn(segments, listed) {
    const lists = groupBy(listed, ({ type }) => type);
    const mentions = segments.filter(({ type }) => type !== undefined);
    const pools = groupBy(mentions, ({ type }) => type);
    for (const [type, pool] of pools) {
      const first = wording(pool[0]);
      if (!lists.has(type) && pool.every((mention) => wording(mention) === first)) pools.delete(type);
    }
    return {
      canChange: ({ type }) => pools.has(type),
      rewrite({ type, tokens }, p, random, edits) {
        const pool = pools.get(type);
        const list = lists.get(type);
        if (!pool || random.float() >= p) return;
        const drawn = random.pick(list && random.float() < 0.5 ? list : pool);
        edits.push({ first: tokens[0], last: tokens[tokens.length - 1], words: drawn.tokens });
      },
    };
  },
};
