// A neural model is an encoder under one or more heads.
import type { Progress } from '../base/job.js';
import type { Text } from '../data/example.js';
import { readRows, scoresOf, type Body, type Summary } from '../inference/network.js';
import type { Ruler } from '../inference/ruler.js';
import type { Building } from '../nn/building.js';
import { Graph, type Tensor } from '../nn/graph.js';
import { add, multiply } from '../nn/ops.js';
import { compile, onDemand } from '../nn/program.js';
import { toUnitRows, type Tensors } from '../nn/values.js';
import { closenessOf } from './closeness.js';
import { encoderBody, wordWidthOf, type Encoder, type States } from './encoders/encoder.js';
import { crfScores } from './heads/crf.js';
import type { Model } from './model.js';

export interface Network {
  encoder: Encoder;
  /** Empty if it has no head for labels. */
  labels: string[];
  nearest?(states: States, building: Building): Tensor;
  /** One or more `[texts, labels]`. Each is trained by itself, and their mean answers. */
  logits?(summary: Summary<Tensor>, building: Building): Tensor[];
  /** Those of its CRF. Empty if it has none. */
  tags: string[];
  ruler?: Ruler;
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
  const closeness = closenessOf(network.parameters, summary.pooled);
  return closeness ? { logits, closeness } : { logits };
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
  const { encoder, labels, tags, ruler, parameters } = network;
  const body = onDemand(() => {
    const building = { graph: new Graph(), parameters };
    const states = encoder.build(building);
    const tagging = tags.length > 0 && crfScores(states.words, wordWidthOf(encoder), tags, building);
    return compile<string>(building.graph, { ...summaryOf(network, states, building), ...tagging });
  });
  async function summarise(rows: readonly Text[], progress?: Progress): ReturnType<Body['run']> {
    if (frozen && !network.nearest)
      return {
        pooled: await encoder.embed!(
          rows.map(({ text }) => text),
          progress,
        ),
      };
    const found = await readRows(encoderBody(encoder, body), network, rows, progress);
    return { ...found, pooled: (await encoder.finish?.(found.pooled)) ?? found.pooled };
  }
  const head = onDemand(() => {
    const { graph, scores } = headGraph(network);
    return compile(graph, scores);
  });
  return {
    labels,
    tags,
    network,
    async infer(rows, progress) {
      const found = await summarise(rows, progress);
      const scores = await scoresOf(network, found, (summary) => head.run(summary));
      return { labels, tags, ruler, scores, vectors: toUnitRows(structuredClone(found.pooled)), width: encoder.width };
    },
    async release() {
      await body.release();
      await head.release();
    },
  };
}
