import { range, remembering } from '../../base/collections.js';
import { sha256 } from '../../base/hash.js';
import type { Random } from '../../base/random.js';
import { wordsOf } from '../../data/tokens.js';
import { learned } from '../../nn/building.js';
import { dropoutMask } from '../../nn/dropout.js';
import { lstm } from '../../nn/lstm.js';
import { add, concat, gather, linear, multiply, reshape } from '../../nn/ops.js';
import { batchesOf } from '../../nn/packing.js';
import { dot, filled, indices, zeros } from '../../nn/values.js';
import { poolingOf, type Encoder, type Segment } from './encoder.js';
import type { WordVectors } from './word-vectors.js';

const HIDDEN = 96;
const WINDOW = 128;
const SPELLING = { buckets: 2048, features: 3, width: 16 };
const INPUT_DROPOUT = 0.5;
const DIRECTIONS = ['forward', 'backward'] as const;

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

interface Words extends Segment {
  words: string[];
  /** How much it counts in its text's mean state. */
  share: number;
}

interface BiLstm extends Encoder<Words> {
  /** What an export's scripts need to make its feeds. */
  inputs: { vectorWidth: number; spellingWidth: number; buckets: number };
}

export const isBiLstm = (encoder: Encoder): encoder is BiLstm => 'inputs' in encoder;

/** A bidirectional LSTM over frozen word vectors and trained spelling features. */
export function bilstmEncoder(vectors: WordVectors): BiLstm {
  const lookUp = remembering((word) => {
    const raw = vectors.of(word) ?? new Float32Array(vectors.width);
    // Vectors from any source get the same length, so that one learning rate suits all.
    const scale = 10 / (Math.sqrt(dot(raw, raw)) || 1);
    return { vector: raw.map((value) => value * scale), spelling: spellingOf(word) };
  });
  const spellingWidth = SPELLING.features * SPELLING.width;
  const noise = (shape: number[], sd: number) => (random: Random) => filled(shape, () => sd * random.normal());

  return {
    width: 2 * HIDDEN,
    inputs: { vectorWidth: vectors.width, spellingWidth, buckets: SPELLING.buckets },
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
    build(building) {
      const g = building.graph;
      const table = learned(building, 'spelling', noise([SPELLING.buckets, SPELLING.width], 0.1));
      const spelt = reshape(gather(table, g.input('buckets', 'int64', ['buckets'])), g.ints(-1, spellingWidth));
      const spelling = multiply(spelt, g.input('spellingDropout', 'float32', ['words', spellingWidth]));
      const meaning = g.op(
        'Mul',
        ['vectors', 'vectorDropout'].map((name) => g.input(name, 'float32', ['words', vectors.width])),
      );
      const grid = g.input('grid', 'int64', [3]);
      const words = concat(
        DIRECTIONS.map((direction) => {
          const weight = (name: string, inputs: number) =>
            learned(building, `${direction}.${name}`, noise([inputs, 4 * HIDDEN], 0.03));
          const bias = learned(building, `${direction}.bias`, () => zeros([4 * HIDDEN]));
          const gates = add(
            linear(meaning, weight('meaning', vectors.width), bias),
            linear(spelling, weight('spelling', spellingWidth)),
          );
          const laidOut = reshape(gather(gates, g.input(`${direction}.words`, 'int64', ['cells'])), grid);
          const states = reshape(lstm(laidOut, weight('recurrent', HIDDEN), HIDDEN), g.ints(-1, HIDDEN));
          return gather(states, g.input(`${direction}.cells`, 'int64', ['words']));
        }),
      );
      return { words, pooled: linear(g.input('pooling', 'float32', ['segments', 'words']), words) };
    },
    feeds(segments, dropout) {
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
        spellingDropout: dropoutMask([words.length, spellingWidth], INPUT_DROPOUT, dropout),
        grid: indices([time, sentences.length, 4 * HIDDEN]),
        'forward.words': forward.words,
        'forward.cells': forward.cells,
        'backward.words': backward.words,
        'backward.cells': backward.cells,
      };
    },
  };
}
