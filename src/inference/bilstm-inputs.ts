import { range, remembering } from '../base/collections.js';
import { sha256 } from '../base/hash.js';
import type { Random } from '../base/random.js';
import { wordsOf } from '../data/tokens.js';
import { dropoutMask } from '../nn/dropout.js';
import { batchesOf } from '../nn/packing.js';
import { dot, indices, zeros, type Value } from '../nn/values.js';
import { poolingOf, type Segment, type Segmenter } from './segments.js';
import type { WordVectors } from './word-vectors.js';

const WINDOW = 128;
export const HIDDEN = 96;
export const SPELLING = { buckets: 2048, features: 3, width: 16 };
const INPUT_DROPOUT = 0.5;

/** The runs of characters that are each one character of a word's shape. */
export const SHAPE = { upper: /\p{Lu}+/gu, lower: /(?:(?!A)\p{L})+/gu, digits: /\p{N}+/gu };

/** Trained stand-ins for a character model: a word's shape, its ending and its start, each hashed to a bucket. */
function spellingOf(word: string): number[] {
  const shape = word.replace(SHAPE.upper, 'A').replace(SHAPE.lower, 'a').replace(SHAPE.digits, '0').slice(0, 4);
  const lower = word.toLowerCase();
  return [shape, lower.slice(-2), lower.slice(0, 2)].map(
    (feature, kind) => parseInt(sha256(`${kind}${feature}`).slice(0, 8), 16) % SPELLING.buckets,
  );
}

/** Where each word goes in a `[time, sentences]` grid, and which word each cell of the grid reads. */
function gridOf(sentences: readonly string[][], time: number, backward: boolean) {
  const cells = sentences.flatMap(({ length }, row) =>
    range(length).map((word) => (backward ? length - 1 - word : word) * sentences.length + row),
  );
  const words = new Int32Array(time * sentences.length);
  cells.forEach((cell, word) => (words[cell] = word));
  return { cells: indices(cells), words: indices(words) };
}

export interface Words extends Segment {
  words: string[];
  /** How much it counts in its text's mean state. */
  share: number;
}

export const SPELLING_WIDTH = SPELLING.features * SPELLING.width;

export const wordSegmenter: Segmenter<Words> = {
  lengthOf: () => 1,
  window: WINDOW,
  segmentOf: (words) => ({ words, length: words.length, share: 1 }),
  segmentsOf(text, most) {
    const found = wordsOf(text);
    // A text with no word still needs a state.
    const all = found.length > 0 ? found : [''];
    return batchesOf(all, () => 1, WINDOW).map((words) => ({
      words,
      length: words.length,
      // In training a window stands for its whole text.
      share: most === undefined ? words.length / all.length : 1,
    }));
  },
};

/** A function that gives the inputs of a BiLSTM's graph. `dropout` is given in training. */
export function bilstmFeeds(vectors: WordVectors) {
  const lookUp = remembering((word) => {
    const raw = vectors.of(word) ?? new Float32Array(vectors.width);
    // Vectors from any source get the same length, so that one learning rate suits all.
    const scale = 10 / (Math.sqrt(dot(raw, raw)) || 1);
    return { vector: raw.map((value) => value * scale), spelling: spellingOf(word) };
  });
  return (segments: readonly Words[], dropout?: Random): Record<string, Value> => {
    const sentences = segments.map(({ words }) => words);
    const lengths = segments.map(({ length }) => length);
    const words = sentences.flat().map(lookUp);
    const meanings = zeros([words.length, vectors.width]);
    words.forEach(({ vector }, i) => meanings.data.set(vector, i * vectors.width));
    const time = Math.max(...lengths);
    const forward = gridOf(sentences, time, false);
    const backward = gridOf(sentences, time, true);
    return {
      vectors: meanings,
      pooling: poolingOf(lengths, (i) => ({ count: lengths[i], weight: segments[i].share / lengths[i] })),
      vectorDropout: dropoutMask(meanings.shape, INPUT_DROPOUT, dropout),
      buckets: indices(words.flatMap(({ spelling }) => spelling)),
      spellingDropout: dropoutMask([words.length, SPELLING_WIDTH], INPUT_DROPOUT, dropout),
      grid: indices([time, sentences.length, 4 * HIDDEN]),
      'forward.words': forward.words,
      'forward.cells': forward.cells,
      'backward.words': backward.words,
      'backward.cells': backward.cells,
    };
  };
}
