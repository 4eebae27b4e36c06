import type { Random } from '../../base/random.js';
import type { Tensors } from '../values.js';

export interface CompletionRequest {
  prompt: number[];
  /** The row's own stream, so that its draws do not depend on its neighbours. */
  random: Random;
}

export interface Completion {
  tokens: number[];
  /** Whether it reached an end mark or a stop token. */
  finished: boolean;
  /** That mark or token. It may hold the end of the text, as `?\n` does. */
  stop?: number;
  /** Summed over its tokens and its stop, within the vocabulary, and before temperature, top-k and top-p. */
  logProbability: number;
}

export interface SamplerOptions {
  adapters?: Tensors;
  /** The tokens that may be sampled, which are all by default. */
  vocabulary?: readonly number[];
  topK: number;
  topP: number;
  temperature?: number;
  /** They end a completion, as the model's end marks do. */
  stopTokens?: Iterable<number>;
}
