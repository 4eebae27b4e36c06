import type { Bert } from '../../nn/architectures/bert.js';

/** A longer word, such as a URL, is known by its start. */
export const MOST_PIECES = 16;
/** A cache of words is emptied at this size, so that an endless stream of texts takes no more memory. */
export const MOST_REMEMBERED = 100_000;

/** A function from a word to its pieces. The space before it tells RoBERTa's tokenizer that a word starts. */
export function wordPieces({ tokenizer }: Bert): (word: string) => number[] {
  const known = new Map<string, number[]>();
  return (word) => {
    if (!known.has(word)) {
      if (known.size === MOST_REMEMBERED) known.clear();
      const pieces = tokenizer.encode(` ${word}`).slice(0, MOST_PIECES);
      // A tokenizer drops some characters altogether, and the word still needs a state.
      known.set(word, pieces.length > 0 ? pieces : tokenizer.marks.slice(1));
    }
    return known.get(word)!;
  };
}
