// Encoder models as ONNX files in standard operators, which take padded token ids as other runtimes expect.
import { Transformer } from '../models/encoders/transformer.js';
import { crfScores } from '../models/heads/crf.js';
import type { Network } from '../models/network.js';
import type { Bert } from '../nn/architectures/bert.js';
import { Graph, type Tensor } from '../nn/graph.js';
import { frozenLayers } from '../nn/layers.js';
import { toOnnx } from '../nn/onnx.js';
import type { Tensors } from '../nn/values.js';

function encode(bert: Bert, adapters?: Tensors): { g: Graph; states: Tensor; present: Tensor } {
  const g = new Graph();
  const [ids, mask] = ['input_ids', 'attention_mask'].map((name) => g.input(name, 'int64', ['texts', 'tokens']));
  const present = g.op('Cast', [mask], { to: 1 });
  return { g, present, states: bert.forwardPadded(ids, present, frozenLayers(g, bert.weights, adapters)) };
}

/** The whole model, and its head alone, which takes the sum of `pooled` over the windows of a long text. */
export function classifierOnnx(network: Network, encoder: Transformer): { model: Uint8Array; head: Uint8Array } {
  const { labels, parameters } = network;
  const probabilitiesOf = (pooled: Tensor) =>
    pooled.graph.op('Softmax', [network.logits!(pooled, { graph: pooled.graph, parameters })]);
  const shapes = { probabilities: ['texts', labels.length], pooled: ['texts', encoder.bert.width] };
  const { g, states, present } = encode(encoder.bert, parameters);
  const counted = encoder.reading.firstTokenOnly
    ? g.op('Slice', [states, g.ints(0), g.ints(1), g.ints(1)])
    : g.op('Mul', [states, g.op('Unsqueeze', [present, g.ints(2)])]);
  const pooled = g.op('ReduceSum', [counted, g.ints(1)], { keepdims: 0 });
  const alone = new Graph();
  return {
    model: toOnnx(g, { probabilities: probabilitiesOf(pooled), pooled }, shapes).model,
    head: toOnnx(alone, { probabilities: probabilitiesOf(alone.input('pooled', 'float32', shapes.pooled)) }, shapes)
      .model,
  };
}

/** The scores of each tag at each token, and of each move between tags. */
export function taggerOnnx(bert: Bert, parameters: Tensors, tags: string[]): Uint8Array {
  const { g, states, present } = encode(bert, parameters);
  const scores = crfScores(g.op('Flatten', [states], { axis: 2 }), bert.width, tags, { graph: g, parameters });
  const shape = g.op('Concat', [g.op('Shape', [present]), g.ints(tags.length)], { axis: 0 });
  const shapes = { emissions: ['texts', 'tokens', tags.length], transitions: [tags.length, tags.length] };
  return toOnnx(g, { ...scores, emissions: g.op('Reshape', [scores.emissions, shape]) }, shapes).model;
}
