import { range } from '../../base/collections.js';
import type { Precision } from '../../base/device.js';
import { attention, binInputs, type Attend, type Heads } from '../attention.js';
import type { Graph, Tensor } from '../graph.js';
import { BLOCK, int8Linear } from '../int8.js';
import type { Layers, Weights } from '../layers.js';
import { concat, gather, linear } from '../ops.js';
import { batchesOf, binFeeds } from '../packing.js';
import type { Chat } from '../pretrained/chat-template.js';
import type { Tokenizer } from '../pretrained/tokenizer.js';
import type { Feeds } from '../program.js';
import type { Table } from '../safetensors.js';
import { indices } from '../values.js';

/** What an architecture supplies. */
export interface Decoder {
  weights: Weights;
  depth: number;
  heads: Heads;
  /** What the model expects before any text. */
  start: number[];
  /** `[vocabulary, width]` */
  outputLayer: Table;
  /** The inputs of `forward`. */
  feeds(ids: readonly number[], positions: readonly number[]): Feeds;
  /** The last hidden states, `[tokens, width]`. */
  forward(graph: Graph, layers: Layers, attend: Attend): Tensor;
}

/** A pretrained model that predicts each token from those before it. */
export interface LanguageModel extends Decoder {
  tokenizer: Tokenizer;
  /** All the tokens with which it ends a text or a turn. */
  endMarks: number[];
  /** The one that it is taught to end with. */
  endMark: number;
  /** Only an instruction-tuned model has one. */
  chat?: Chat;
}

/** A smaller output layer costs little, and stays exact. A larger one is quantised in parts of this many rows. */
const EXACT_ROWS = 8192;

/** Scores for the next token: one column for each entry of `vocabulary`, or for every token if it is absent. */
export function logitsOf(
  { outputLayer }: LanguageModel,
  hidden: Tensor,
  vocabulary: readonly number[] = range(outputLayer.shape[0]),
  precision: Precision = 'float32',
): Tensor {
  if (precision === 'float32' || vocabulary.length <= EXACT_ROWS || outputLayer.shape[1] % BLOCK !== 0) {
    return linear(hidden, hidden.graph.constant(outputLayer.rows(vocabulary)), undefined, true);
  }
  const parts = batchesOf(vocabulary, () => 1, EXACT_ROWS);
  return concat(
    parts.map((tokens) => int8Linear(hidden, () => outputLayer.rows(tokens), true)),
    parts.map(({ length }) => length),
  );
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
