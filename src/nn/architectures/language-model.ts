import { range } from '../../base/collections.js';
import { attention, binInputs, type Attend, type Heads } from '../attention.js';
import type { Graph, Tensor } from '../graph.js';
import type { Layers, Weights } from '../layers.js';
import { gather, linear } from '../ops.js';
import { binFeeds } from '../packing.js';
import type { Tokenizer } from '../pretrained/tokenizer.js';
import type { Feeds } from '../program.js';
import { indices, rowsOf, type Floats } from '../values.js';

/** A pretrained model that predicts each token from those before it. */
export interface LanguageModel {
  tokenizer: Tokenizer;
  weights: Weights;
  depth: number;
  heads: Heads;
  /** What the model expects before any text. */
  start: number[];
  endMark: number;
  /** `[vocabulary, width]` */
  outputLayer: Floats;
  /** The inputs of `forward`. */
  feeds(ids: readonly number[], positions: readonly number[]): Feeds;
  /** The last hidden states, `[tokens, width]`. */
  forward(graph: Graph, layers: Layers, attend: Attend): Tensor;
}

/** Scores for the next token: one column for each entry of `vocabulary`, or for every token if it is absent. */
export function logitsOf({ outputLayer }: LanguageModel, hidden: Tensor, vocabulary?: readonly number[]): Tensor {
  const weight = vocabulary ? rowsOf(outputLayer, vocabulary) : outputLayer;
  return linear(hidden, hidden.graph.constant(weight), undefined, true);
}

/** The logits at the `scored` positions of sequences laid end to end. `packedFeeds` gives its inputs. */
export function packedLogits(model: LanguageModel, g: Graph, layers: Layers, vocabulary?: readonly number[]): Tensor {
  const bins = binInputs(g);
  const hidden = model.forward(g, layers, (qkv) => attention(qkv, bins, model.heads));
  return logitsOf(model, gather(hidden, g.input('scored', 'int64', ['scored'])), vocabulary);
}

export function packedFeeds(model: LanguageModel, sequences: readonly number[][], scored: readonly number[]): Feeds {
  const lengths = sequences.map(({ length }) => length);
  return {
    ...model.feeds(sequences.flat(), lengths.flatMap(range)),
    ...binFeeds(lengths, true),
    scored: indices(scored),
  };
}
