// A neural model is an encoder under one or more heads.
import type { Building } from '../nn/building.js';
import { Graph, type Tensor } from '../nn/graph.js';
import { add, linear, multiply, unitRows } from '../nn/ops.js';
import { compile, onDemand, type Program } from '../nn/program.js';
import { toUnitRows, zeros, type Floats, type Tensors } from '../nn/values.js';
import { wordWidthOf, type Encoder, type States } from './encoders/encoder.js';
import { crfScores } from './heads/crf.js';
import type { Model, Outputs } from './model.js';
import { readTexts, readWords } from './reading.js';
import { giveWay } from './turns.js';

/** All that the head for labels knows of each text. */
export interface Summary<Values = Floats> {
  /** `[texts, width]` */
  pooled: Values;
  /** `[texts, labels]`: the cosine of each label with the token that is nearest to it. */
  nearest?: Values;
}

export interface Network {
  encoder: Encoder;
  /** Empty if it has no head for labels. */
  labels: string[];
  nearest?(states: States, building: Building): Tensor;
  /** One or more `[texts, labels]`. Each is trained by itself, and their mean answers. */
  logits?(summary: Summary<Tensor>, building: Building): Tensor[];
  /** Those of its CRF. Empty if it has none. */
  tags: string[];
  /** What has been trained, and in training the starting values that are set beforehand. */
  parameters: Tensors;
}

export function summaryOf(network: Network, states: States, building: Building): Summary<Tensor> {
  return { pooled: states.pooled, ...(network.nearest && { nearest: network.nearest(states, building) }) };
}

/** What the head for labels makes of a summary: the answering logits, and the closeness if it has anchors. */
export function labelScores(network: Network, summary: Summary<Tensor>, building: Building): Record<string, Tensor> {
  const g = building.graph;
  const views = network.logits!(summary, building);
  const logits = views.length > 1 ? multiply(views.reduce(add), g.scalar(1 / views.length)) : views[0];
  const anchors = network.parameters.get('head.anchors');
  if (!anchors) return { logits };
  const cosines = linear(unitRows(summary.pooled), g.constant(anchors), undefined, true);
  return { logits, closeness: g.op('ReduceMax', [cosines, g.ints(1)], { keepdims: 0 }) };
}

/** The same as a graph of its own, whose inputs are the summary. */
function headGraph(network: Network): { graph: Graph; scores: Record<string, Tensor> } {
  const graph = new Graph();
  const pooled = graph.input('pooled', 'float32', ['texts', network.encoder.width]);
  const nearest = network.nearest && graph.input('nearest', 'float32', ['texts', network.labels.length]);
  return { graph, scores: labelScores(network, { pooled, nearest }, { graph, parameters: network.parameters }) };
}

/** A trained network as a model. If `frozen`, only its head has been trained. */
export function networkModel(network: Network, { frozen = false } = {}): Model {
  const { encoder, labels, tags, parameters } = network;
  const body = onDemand(() => {
    const building = { graph: new Graph(), parameters };
    const states = encoder.build(building);
    const tagging = tags.length > 0 && crfScores(states.words, wordWidthOf(encoder), tags, building);
    return compile<string>(building.graph, { ...summaryOf(network, states, building), ...tagging });
  });
  const steps: Program = { ...body, run: (feeds) => giveWay().then(() => body.run(feeds)) };
  const head = onDemand(() => {
    const { graph, scores } = headGraph(network);
    return compile(graph, scores);
  });
  return {
    labels,
    tags,
    network,
    async read(rows, progress) {
      const texts = rows.map(({ text }) => text);
      let found: Summary & Outputs['scores'];
      if (tags.length > 0) found = await readWords(network, steps, rows, progress);
      else if (frozen && !network.nearest) found = { pooled: await encoder.embed!(texts, progress) };
      else found = await readTexts(encoder, steps, texts, progress);
      const { pooled, nearest, ...scores } = found;
      if (labels.length > 0) {
        const summary = { pooled, nearest: nearest ?? zeros([rows.length, labels.length]) };
        Object.assign(scores, rows.length > 0 ? await head.run(summary) : { logits: zeros([0, labels.length]) });
      }
      return { labels, tags, scores, vectors: toUnitRows(structuredClone(pooled)), width: encoder.width };
    },
    async release() {
      await body.release();
      await head.release();
    },
  };
}
