import type { Random } from '../../base/random.js';
import type { Example, Text } from '../../data/example.js';
import type { Outputs } from '../../inference/outputs.js';
import type { Segment } from '../../inference/segments.js';
import type { Building } from '../../nn/building.js';
import type { Tensor } from '../../nn/graph.js';
import type { Feeds } from '../../nn/program.js';
import type { States } from '../encoders/encoder.js';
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

/** How one kind of answer is learnt. A task names its heads. */
export interface Head {
  /** Its answers as the annotations of rows that another model can learn from. */
  teach(outputs: Outputs, texts: readonly Text[]): Partial<Example>[];
  /** Whether what it taught of a text is too unsure for a new row. */
  doubts(softLabel: Partial<Example>, labels: readonly string[]): boolean;
  loss(network: Network, recipe: Recipe, states: States, building: Building): Tensor;
  /** The inputs that `loss` added. */
  feeds(network: Network, recipe: Recipe, batch: Batch): Feeds;
}
