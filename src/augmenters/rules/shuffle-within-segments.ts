// Shuffle within segments (Dai & Adel 2020): with probability p, the tokens of a mention, or of a run between mentions,
// are shuffled while the tags stay in place. The parts of a longer word, such as `e-mail`, do not move.
import type { Transformation } from './rule.js';
import { replacing, type Token } from './sentence.js';

const movable = (tokens: readonly Token[]) => tokens.filter(({ bound }) => !bound);

export const sis: Transformation = {
  name: 'sis',
  obstacle: 'no segment with two different tokens',
  learn: () => ({
    canChange: ({ tokens }) => movable(tokens).some(({ text }, _, all) => text !== all[0].text),
    rewrite({ tokens }, p, random, edits) {
      if (tokens.length < 2 || random.float() >= p) return;
      const places = movable(tokens);
      random.shuffled(places).forEach((token, i) => edits.push(replacing(places[i], [token])));
    },
  }),
};
