// Encoder models as ONNX files in standard operators, which take padded token ids as other runtimes expect.
import type { Summary } from '../models/network.js';
import { Transformer } from '../models/encoders/transformer.js';
import { crfScores } from '../models/heads/crf.js';
import { labelScores, type Network } from '../models/network.js';
import type { Bert } from '../nn/architectures/bert.js';
import { Graph, type Tensor } from '../nn/graph.js';
import { frozenLayers } from '../nn/layers.js';
import { toOnnx } from '../nn/onnx.js';
import type { Tensors } from '../nn/values.js';

function encode(bert: Bert, adapters?: Tensors): { g: Graph; states: Tensor; present: Tensor } {
  const g = new Graph();
  const ids = g.input('input_ids', 'int64', ['texts', 'tokens']);
  const mask = g.input('attention_mask', 'int64', ['texts', 'tokens']);
  const present = g.op('Cast', [mask], { to: 1 });
  return { g, present, states: bert.forwardPadded(ids, present, frozenLayers(g, bert.weights, adapters)) };
}

/** As the encoder's `pooled` in reading, from `states [texts, tokens, width]`. */
function pooledRows({ reading, projection }: Transformer, states: Tensor, present: Tensor): Tensor {
  const g = states.graph;
  const end = reading.firstTokenOnly ? reading.unpooled + 1 : 2 ** 31;
  const kept = (t: Tensor) => g.op('Slice', [t, g.ints(reading.unpooled), g.ints(end), g.ints(1)]);
  const weights = g.op('Unsqueeze', [kept(present), g.ints(2)]);
  const counted = g.op('Mul', [kept(states), weights]);
  const parts = projection ? g.op('Concat', [counted, weights], { axis: 2 }) : counted;
  return g.op('ReduceSum', [parts, g.ints(1)], { keepdims: 0 });
}

/** The whole model, and its head alone, which takes the sum of `pooled` over the windows of a long text. */
export function classifierOnnx(network: Network, encoder: Transformer): { model: Uint8Array; head: Uint8Array } {
  const { labels, parameters } = network;
  const probabilitiesOf = (summary: Summary<Tensor>) => {
    const { graph } = summary.pooled;
    return graph.op('Softmax', [
      labelScores(
        network,
        { pooled: encoder.projection?.apply(summary.pooled) ?? summary.pooled },
        { graph, parameters },
      ).logits,
    ]);
  };
  const shapes = { probabilities: ['texts', labels.length], pooled: ['texts', encoder.sumWidth] };
  const { g, states, present } = encode(encoder.bert, parameters);
  const pooled = pooledRows(encoder, states, present);
  const alone = new Graph();
  return {
    model: toOnnx(g, { probabilities: probabilitiesOf({ pooled }), pooled }, shapes).model,
    head: toOnnx(
      alone,
      { probabilities: probabilitiesOf({ pooled: alone.input('pooled', 'float32', shapes.pooled) }) },
      shapes,
    ).model,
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
