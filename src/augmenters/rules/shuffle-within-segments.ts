// Shuffle within segments (Dai & Adel 2020): with probability p, the tokens of a mention, or of a run between mentions,
// are shuffled while the tags stay in place. The parts of a longer word, such as `e-mail`, do not move.
import type { Rule } from './rule.js';
import { slotOf, type Token } from './sentence.js';

const movable = (tokens: readonly Token[]) => tokens.filter(({ bound }) => !bound);

export const sis: Rule = {
  name: 'sis',
  obstacle: 'no segment with two different tokens',
  learn: () => ({
    canChange: ({ tokens }) => movable(tokens).some(({ text }, _, all) => text !== all[0].text),
    rewrite({ tokens }, p, random) {
      if (random.float() >= p) return tokens.map((token) => slotOf(token));
      const shuffled = random.shuffled(movable(tokens));
      let next = 0;
      return tokens.map((token) => slotOf(token, [token.bound ? token : shuffled[next++]]));
    },
  }),
};
