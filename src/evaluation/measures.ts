// What an augmenter's rows are like, apart from whether they help.
import { foldedText } from '../data/example.js';
import { wordsOf } from '../data/tokens.js';

/** The runs of three words in a text, whose start and end count as words. */
export function trigramsOf(text: string): string[] {
  const words = ['', ...wordsOf(foldedText(text)).filter((word) => /[\p{L}\p{N}]/u.test(word)), ''];
  return words.slice(2).map((word, i) => `${words[i]} ${words[i + 1]} ${word}`);
}

/** In percent of the trigrams of the `added` texts: those that the user's `own` lack, and those that are distinct. */
export function wordingOf(added: readonly string[], own: readonly string[]): { novelty?: number; diversity?: number } {
  const trigrams = added.flatMap(trigramsOf);
  const known = new Set(own.flatMap(trigramsOf));
  if (trigrams.length === 0) return {};
  const percent = (count: number) => (100 * count) / trigrams.length;
  return {
    novelty: percent(trigrams.filter((each) => !known.has(each)).length),
    diversity: percent(new Set(trigrams).size),
  };
}
