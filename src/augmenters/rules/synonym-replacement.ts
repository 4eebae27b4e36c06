// Synonym replacement (Dai & Adel 2020): with probability p, a token becomes a WordNet synonym of any of its senses.
// A synonym of several words stays inside the token's mention. Unlike the paper, it takes over a leading capital.
import { casedLike } from '../casing.js';
import type { Transformation } from './rule.js';
import { replacing, type Token, type Word } from './sentence.js';
import { isReplaceable } from './stop-words.js';
import { synonymsOf } from './wordnet.js';

function wordsFor(synonym: string, original: string): Word[] {
  return casedLike(original, synonym)
    .split(' ')
    .map((text) => ({ text, gap: ' ' }));
}

export const sr: Transformation = {
  name: 'sr',
  obstacle: 'no word with a synonym in WordNet, which is English only',
  learn() {
    const choices = (token: Token) => (isReplaceable(token) ? synonymsOf(token.text) : []);
    return {
      canChange: ({ tokens }) => tokens.some((token) => choices(token).length > 0),
      rewrite({ tokens }, p, random, edits) {
        for (const token of tokens) {
          const synonyms = random.float() < p ? choices(token) : [];
          if (synonyms.length > 0) edits.push(replacing(token, wordsFor(random.pick(synonyms), token.text)));
        }
      },
    };
  },
};
