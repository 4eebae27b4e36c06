// Label-wise token replacement (Dai & Adel 2020): with probability p, a token becomes a training token of the same BIO
// tag, drawn by frequency. Stop words stay, as in the authors' code, and are not drawn either.
import type { Transformation } from './rule.js';
import { replacing, type Segment, type Token } from './sentence.js';
import { isReplaceable } from './stop-words.js';

/** Every occurrence of a token, so that a uniform draw is a draw by frequency. */
interface Pool {
  tokens: Token[];
  varied: boolean;
}

export const lwtr: Transformation = {
  name: 'lwtr',
  obstacle: 'no token, other than stop words, whose tag another token shares',
  learn(segments) {
    const beginning = new Map<string | undefined, Pool>();
    const inside = new Map<string | undefined, Pool>();
    const poolOf = ({ type }: Segment, position: number): Pool => {
      const pools = type !== undefined && position === 0 ? beginning : inside;
      let pool = pools.get(type);
      if (!pool) pools.set(type, (pool = { tokens: [], varied: false }));
      return pool;
    };
    for (const segment of segments) {
      segment.tokens.forEach((token, i) => {
        if (!isReplaceable(token)) return;
        const pool = poolOf(segment, i);
        pool.tokens.push(token);
        pool.varied ||= token.text !== pool.tokens[0].text;
      });
    }
    return {
      canChange: (segment) => segment.tokens.some((token, i) => isReplaceable(token) && poolOf(segment, i).varied),
      rewrite(segment, p, random, edits) {
        segment.tokens.forEach((token, i) => {
          if (random.float() >= p || !isReplaceable(token)) return;
          edits.push(replacing(token, [random.pick(poolOf(segment, i).tokens)]));
        });
      },
    };
  },
};
