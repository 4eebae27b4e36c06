import type { Progress } from '../../base/job.js';
import type { Random } from '../../base/random.js';
import type { Body } from '../../inference/network.js';
import type { Segment, Segmenter } from '../../inference/segments.js';
import type { Building } from '../../nn/building.js';
import type { Tensor } from '../../nn/graph.js';
import type { Feeds, Program } from '../../nn/program.js';
import { indices, type Floats } from '../../nn/values.js';
import { giveWay } from '../turns.js';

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
  segmenter: Segmenter<Own>;
  /** Of a text's vector. */
  width: number;
  /** Both are `width`, unless a dense layer follows the pooling. */
  wordWidth?: number;
  sumWidth?: number;

  build(building: Building): States;
  /** `dropout` is given in training. */
  feeds(segments: readonly Own[], dropout?: Random): Feeds;
  /** `[texts, width]`, from the sum of `pooled` over each text's windows. Without it, that sum is the vector. */
  finish?(sums: Floats): Promise<Floats>;
  /** The vector of each text with no training, at length 1, if the encoder is of use untrained. */
  embed?(texts: readonly string[], progress?: Progress): Promise<Floats>;
}

export const wordWidthOf = ({ wordWidth, width }: Encoder) => wordWidth ?? width;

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

/** The encoder with a graph of it that has been compiled. It gives way to more urgent work between batches. */
export const encoderBody = <Own extends Segment>(encoder: Encoder<Own>, program: Program): Body<Own> => ({
  segmenter: encoder.segmenter,
  sumWidth: encoder.sumWidth ?? encoder.width,
  async run(segments) {
    await giveWay();
    const { pooled, ...others } = await program.run(encoder.feeds(segments));
    return { pooled, ...others };
  },
});
