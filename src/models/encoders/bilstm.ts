import type { Random } from '../../base/random.js';
import {
  bilstmFeeds,
  HIDDEN,
  SPELLING,
  SPELLING_WIDTH,
  wordSegmenter,
  type Words,
} from '../../inference/bilstm-inputs.js';
import type { WordVectors } from '../../inference/word-vectors.js';
import { learned } from '../../nn/building.js';
import { lstm } from '../../nn/lstm.js';
import { add, concat, gather, linear, multiply, reshape } from '../../nn/ops.js';
import { filled, zeros } from '../../nn/values.js';
import type { Encoder } from './encoder.js';

const DIRECTIONS = ['forward', 'backward'] as const;

interface BiLstm extends Encoder<Words> {
  /** What an export's scripts need to make its feeds. */
  inputs: { vectorWidth: number; spellingWidth: number; buckets: number };
}

export const isBiLstm = (encoder: Encoder): encoder is BiLstm => 'inputs' in encoder;

/** A bidirectional LSTM over frozen word vectors and trained spelling features. */
export function bilstmEncoder(vectors: WordVectors): BiLstm {
  const spellingWidth = SPELLING_WIDTH;
  const noise = (shape: number[], sd: number) => (random: Random) => filled(shape, () => sd * random.normal());

  return {
    width: 2 * HIDDEN,
    inputs: { vectorWidth: vectors.width, spellingWidth, buckets: SPELLING.buckets },
    segmenter: wordSegmenter,
    feeds: bilstmFeeds(vectors),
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
  };
}
