import { range, remembering, sum } from '../base/collections.js';
import type { Tokenizer } from '../nn/pretrained/tokenizer.js';
import { rowOf, zeros } from '../nn/values.js';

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

// How a text is cut into what an encoder reads.

/** What an encoder reads at once: a text, or a window of a long one. */
export interface Segment {
  /** In the encoder's own units: words, or word pieces. */
  length: number;
}

/** `[segments, units]`, which turns the states of segments laid end to end into one for each. */
export function poolingOf(lengths: readonly number[], pool: (segment: number) => { count: number; weight: number }) {
  const pooling = zeros([lengths.length, sum(lengths)]);
  let start = 0;
  lengths.forEach((length, i) => {
    const { count, weight } = pool(i);
    rowOf(pooling, i).fill(weight, start, start + count);
    start += length;
  });
  return pooling;
}

export interface Pieces extends Segment {
  /** With the start and end marks, and the encoder's prompt. */
  ids: number[];
  /** Where each word starts among them, if they were made from words. */
  firstPieces: number[];
}

export interface Segmenter<Own extends Segment = Segment> {
  /** The longest run of words that it reads at once, by `lengthOf`. */
  window: number;
  lengthOf: (word: string) => number;
  segmentOf: (words: string[]) => Own;
  /** A text in windows of at most `most`. None of it is cut. */
  segmentsOf: (text: string, most?: number) => Own[];
}

/** How a transformer's folder says that a text is cut. */
export interface PieceSettings {
  /** The most tokens of a text that it reads at once, and the most of words that it tags. */
  window: number;
  wordWindow: number;
  /** The tokens between the start mark and every text. */
  prompt: number[];
  /** The white space at the end of the prompt, which tokenizers join to the text's first word. */
  gap: string;
}

export function pieceSegmenter(
  tokenizer: Tokenizer,
  { window, wordWindow, prompt, gap }: PieceSettings,
): Segmenter<Pieces> {
  const piecesOf = wordPieces({ tokenizer });
  const [start, end] = tokenizer.marks;
  return {
    window: wordWindow,
    lengthOf: (word) => piecesOf(word).length,
    segmentOf(words) {
      const ids = [start, ...prompt];
      const firstPieces: number[] = [];
      for (const word of words) {
        firstPieces.push(ids.length);
        ids.push(...piecesOf(word));
      }
      return { ids: [...ids, end], firstPieces, length: ids.length - prompt.length - 1 };
    },
    segmentsOf(text, most = Infinity) {
      const all = tokenizer.encode(gap + text);
      const count = Math.max(1, Math.ceil(all.length / Math.min(most, window)));
      const size = Math.ceil(all.length / count);
      return range(count).map((i) => {
        const ids = [start, ...prompt, ...all.slice(i * size, (i + 1) * size), end];
        return { ids, firstPieces: [], length: ids.length - prompt.length };
      });
    },
  };
}
