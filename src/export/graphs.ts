// A network as ONNX files in standard operators. A transformer takes padded token ids, as other runtimes expect.
import type { Summary } from '../inference/network.js';
import { wordWidthOf, type States } from '../models/encoders/encoder.js';
import { Transformer } from '../models/encoders/transformer.js';
import { crfScores } from '../models/heads/crf.js';
import { labelScores, summaryOf, type Network } from '../models/network.js';
import { countTo } from '../nn/architectures/relative-bias.js';
import type { Building } from '../nn/building.js';
import { Graph, type Tensor } from '../nn/graph.js';
import { frozenLayers } from '../nn/layers.js';
import { toOnnx, type StoredTensors } from '../nn/onnx.js';

const ONNX_FLOAT = 1;
const ONNX_BOOL = 9;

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

/** `words` has every token, and `layout` is the int64 pair of texts and tokens. */
function paddedStates(encoder: Transformer, { graph: g, parameters }: Building): States & { layout: Tensor } {
  const ids = g.input('input_ids', 'int64', ['texts', 'tokens']);
  const mask = g.input('attention_mask', 'int64', ['texts', 'tokens']);
  const present = g.op('Cast', [mask], { to: ONNX_FLOAT });
  const padded = encoder.bert.forwardPadded(ids, present, frozenLayers(g, encoder.bert.weights, parameters));
  const states = g.op('Flatten', [padded], { axis: 2 });
  const layout = g.op('Shape', [ids]);
  const places = g.op('Reshape', [countTo(g.op('Shape', [states], { end: 1 })), layout]);
  // Padding stands for its text's first token.
  const first = g.op('Slice', [places, g.ints(0), g.ints(1), g.ints(1)]);
  const grid = g.op('Where', [g.op('Cast', [mask], { to: ONNX_BOOL }), places, first]);
  return { pooled: pooledRows(encoder, padded, present), words: states, tokens: { states, grid }, layout };
}

/**
 * `model` reads one window of a text. `head` takes the sum of `pooled`, and the largest `nearest`, over a text's windows.
 * With the `slope` of a softmax, both give `probabilities` too.
 */
export function networkOnnx(network: Network, stored: StoredTensors, slope?: number) {
  const { encoder, labels, tags, parameters } = network;
  const isPadded = encoder instanceof Transformer;
  const byLabel = ['texts', labels.length];
  const shapes = {
    probabilities: byLabel,
    logits: byLabel,
    nearest: byLabel,
    closeness: ['texts'],
    pooled: ['texts', encoder.sumWidth ?? encoder.width],
    emissions: isPadded ? ['texts', 'tokens', tags.length] : ['words', tags.length],
    transitions: [tags.length, tags.length],
  };

  function scoresOf(summary: Summary<Tensor>): Record<string, Tensor> {
    const { graph } = summary.pooled;
    const pooled = (isPadded && encoder.projection?.apply(summary.pooled)) || summary.pooled;
    const scores = labelScores(network, { ...summary, pooled }, { graph, parameters });
    if (slope === undefined) return scores;
    return { probabilities: graph.op('Softmax', [graph.op('Mul', [scores.logits, graph.scalar(slope)])]), ...scores };
  }

  function model(): Uint8Array {
    const g = new Graph();
    const building = { graph: g, parameters };
    const states: States & { layout?: Tensor } = isPadded ? paddedStates(encoder, building) : encoder.build(building);
    const outputs: Record<string, Tensor> = {};
    if (labels.length > 0) {
      const summary = summaryOf(network, states, building);
      if (slope !== undefined) outputs.probabilities = scoresOf(summary).probabilities;
      Object.assign(outputs, summary);
    }
    if (tags.length > 0) {
      const { emissions, transitions } = crfScores(states.words, wordWidthOf(encoder), tags, building);
      const shape = states.layout && g.op('Concat', [states.layout, g.ints(tags.length)], { axis: 0 });
      outputs.emissions = shape ? g.op('Reshape', [emissions, shape]) : emissions;
      outputs.transitions = transitions;
    }
    return toOnnx(g, outputs, shapes, stored).model;
  }

  function head(): Uint8Array {
    const g = new Graph();
    const pooled = g.input('pooled', 'float32', shapes.pooled);
    const nearest = network.nearest && g.input('nearest', 'float32', byLabel);
    return toOnnx(g, scoresOf({ pooled, nearest }), shapes, stored).model;
  }

  return { model: model(), head: labels.length > 0 ? head() : undefined };
}
