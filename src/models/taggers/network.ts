import type { Random } from '../../base/random.js';
import type { Building } from '../../nn/building.js';
import type { Tensor } from '../../nn/graph.js';
import type { Feeds } from '../../nn/program.js';

/** What lies under a tagger's CRF. Lengths are in the network's own units: words, or word pieces. */
export interface Network {
  /** The width of a word's state. */
  width: number;
  lengthOf(word: string): number;
  /** The longest run of words that it reads at once. */
  window: number;
  /** The states `[words, width]` of all the sentences that `feeds` was given. */
  build(building: Building): Tensor;
  /** `dropout` is given in training. */
  feeds(sentences: readonly string[][], dropout?: Random): Feeds;
  recipe: {
    batchLength: number;
    /** Passes' worth of steps over the user's own sentences, kept between the least and most steps. */
    epochs: number;
    leastSteps: number;
    mostSteps: number;
    rate: number;
    /** For the output layer and the transitions. */
    headRate: number;
    /** On the states. */
    dropout: number;
  };
}
