import { eng } from 'stopword';
import type { Token } from './sentence.js';

const STOP_WORDS = new Set(eng.flatMap((word) => [word, word[0].toUpperCase() + word.slice(1)]));

/** English stop words stay, and so do the parts of a longer word. A word in capitals, such as `AS`, is no stop word. */
export function isReplaceable({ text, bound }: Pick<Token, 'text' | 'bound'>): boolean {
  return !bound && !STOP_WORDS.has(text);
}
