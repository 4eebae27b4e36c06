import type { Random } from '../../base/random.js';
import type { Example, Prediction, Text } from '../../data/example.js';
import type { Building } from '../../nn/building.js';
import type { Tensor } from '../../nn/graph.js';
import type { Feeds } from '../../nn/program.js';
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
  /** `detailed` adds the probabilities that only a reader needs. */
  decode(outputs: Outputs, texts: readonly Text[], detailed: boolean): Prediction[];
  loss(network: Network, recipe: Recipe, states: States, building: Building): Tensor;
  /** The inputs that `loss` added. */
  feeds(network: Network, recipe: Recipe, batch: Batch): Feeds;
}
