import { remembering } from '../../base/collections.js';
import type { Tokenizer } from '../../nn/pretrained/tokenizer.js';

/** A longer word, such as a URL, is known by its start. */
export const MOST_PIECES = 16;

/** A function from a word to its pieces. The space before it tells RoBERTa's tokenizer that a word starts. */
export function wordPieces({ tokenizer }: { tokenizer: Tokenizer }): (word: string) => number[] {
  return remembering((word) => {
    const pieces = tokenizer.encode(` ${word}`).slice(0, MOST_PIECES);
    // A tokenizer drops some characters altogether, and the word still needs a state.
    return pieces.length > 0 ? pieces : tokenizer.marks.slice(1);
  });
}
