import { eng } from 'stopword';
import type { Token } from './sentence.js';

const STOP_WORDS = new Set(eng);

/** English stop words stay, and so do the parts of a longer word. */
export function isReplaceable({ text, bound }: Token): boolean {
  return !bound && !STOP_WORDS.has(text.toLowerCase());
}
