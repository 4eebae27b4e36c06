import { sum } from '../../base/collections.js';
import type { Progress } from '../../base/job.js';
import type { Random } from '../../base/random.js';
import type { Building } from '../../nn/building.js';
import type { Tensor } from '../../nn/graph.js';
import type { Feeds } from '../../nn/program.js';
import { indices, rowOf, zeros, type Floats } from '../../nn/values.js';

/** What an encoder reads at once: a text, or a window of a long one. */
export interface Segment {
  /** In the encoder's own units: words, or word pieces. */
  length: number;
}

/** What heads read, for all the segments of a batch. */
export interface States {
  /**
   * `[segments, width]` in training. In reading it is `[segments, sumWidth]`: the windows of a long text add up, and
   * `Encoder.finish` makes the text's vector of their sum.
   */
  pooled: Tensor;

  /** `[words, wordWidth]`, for segments that were made from words. */
  words: Tensor;
  /** Every token's state, and the int64 `[segments, longest]` that lists each segment's tokens, some of them twice. */
  tokens?: { states: Tensor; grid: Tensor };
}

/** What lies under a network's heads. */
export interface Encoder<Own extends Segment = Segment> {
  /** Of a text's vector. */
  width: number;
  /** Both are `width`, unless a dense layer follows the pooling. */
  wordWidth?: number;
  sumWidth?: number;
  /** The longest run of words that it reads at once, by `lengthOf`. */
  window: number;
  lengthOf(word: string): number;
  segmentOf(words: string[]): Own;
  /** A text in windows of at most `most`. None of it is cut. */
  segmentsOf(text: string, most?: number): Own[];
  build(building: Building): States;
  /** `dropout` is given in training. */
  feeds(segments: readonly Own[], dropout?: Random): Feeds;
  /** `[texts, width]`, from the sum of `pooled` over each text's windows. Without it, that sum is the vector. */
  finish?(sums: Floats): Promise<Floats>;
  /** The vector of each text with no training, at length 1, if the encoder is of use untrained. */
  embed?(texts: readonly string[], progress?: Progress): Promise<Floats>;
}

export const wordWidthOf = ({ wordWidth, width }: Encoder) => wordWidth ?? width;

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

/** The `grid` of segments that lie end to end. A short one repeats its last token. */
export function tokenGrid(lengths: readonly number[]) {
  const longest = Math.max(...lengths);
  const grid: number[] = [];
  let start = 0;
  for (const length of lengths) {
    for (let i = 0; i < longest; i++) grid.push(start + Math.min(i, length - 1));
    start += length;
  }
  return indices(grid, [lengths.length, longest]);
}
