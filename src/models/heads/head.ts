import type { Random } from '../../base/random.js';
import type { Example, Prediction, Text } from '../../data/example.js';
import type { Judged } from '../../evaluation/answering.js';
import type { Building } from '../../nn/building.js';
import type { Tensor } from '../../nn/graph.js';
import type { Feeds } from '../../nn/program.js';
import type { Held } from '../answers.js';
import type { Scaling } from '../calibration.js';
import type { Segment, States } from '../encoders/encoder.js';
import type { Outputs } from '../model.js';
import type { Network } from '../network.js';
import type { Recipe } from '../train-network.js';

export type TagShares = [tag: string, probability: number][];

/** A segment of a training row. */
export interface Item {
  row: Example;
  segment: Segment;
  length: number;
  /** The probabilities of each word's tags, if the segment was made from words. */
  tags?: TagShares[];
}

export interface Batch {
  items: Item[];
  /** For a batch of a teacher's soft labels: how many such batches its step has. */
  softBatches?: number;
  dropout: Random;
}

/** One kind of answer: how it is learnt, and how a model's scores become it. A task names its heads. */
export interface Head {
  /** It speaks of a text as a whole, so it says nothing of one that is off-topic. */
  ofWholeText: boolean;
  /** A `scaling` adds the probabilities, which only a reader needs. */
  decode(outputs: Outputs, texts: readonly Text[], scaling?: Scaling): Prediction[];
  /** The scaling under which its probabilities fit some held-out rows. */
  calibrate(held: readonly Held[]): Scaling;
  /** Its answers in a prediction, against the row's truth. */
  judge(row: Example, prediction: Prediction): Judged[];
  /** The prediction with every answer that a user's threshold could admit, if those are more than the likeliest. */
  widen?(prediction: Prediction): Prediction;
  /** The prediction without its answers that are less likely than the threshold. */
  withhold(prediction: Prediction, threshold: number): Prediction;
  /** Its answers as the annotations of rows that another model can learn from. */
  teach(outputs: Outputs, texts: readonly Text[]): Partial<Example>[];
  /** Whether what it taught of a text is too unsure for a new row. */
  doubts(lesson: Partial<Example>, labels: readonly string[]): boolean;
  loss(network: Network, recipe: Recipe, states: States, building: Building): Tensor;
  /** The inputs that `loss` added. */
  feeds(network: Network, recipe: Recipe, batch: Batch): Feeds;
}
