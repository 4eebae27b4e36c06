// A neural model is an encoder under one or more heads.
import type { Building } from '../nn/building.js';
import { Graph, type Tensor } from '../nn/graph.js';
import { compile, onDemand } from '../nn/program.js';
import { zeros, type Floats, type Tensors } from '../nn/values.js';
import { wordWidthOf, type Encoder } from './encoders/encoder.js';
import { crfScores } from './heads/crf.js';
import type { Model, Outputs } from './model.js';
import { readPooled, readWords } from './reading.js';

export interface Network {
  encoder: Encoder;
  /** Empty if it has no head for labels. */
  labels: string[];
  /** The head for labels: `[texts, labels]` from `pooled [texts, width]`. */
  logits?(pooled: Tensor, building: Building): Tensor;
  /** Those of its CRF. Empty if it has none. */
  tags: string[];
  /** What has been trained, and in training the starting values that are set beforehand. */
  parameters: Tensors;
}

/** A trained network as a model. If `frozen`, only its head has been trained. */
export function networkModel(network: Network, { frozen = false } = {}): Model {
  const { encoder, labels, tags, parameters } = network;
  const body = onDemand(() => {
    const building = { graph: new Graph(), parameters };
    const { pooled, words } = encoder.build(building);
    const outputs = { pooled, ...(tags.length > 0 && crfScores(words, wordWidthOf(encoder), tags, building)) };
    return compile<string>(building.graph, outputs);
  });
  const head = onDemand(() => {
    const graph = new Graph();
    const pooled = graph.input('pooled', 'float32', ['texts', encoder.width]);
    return compile(graph, { logits: network.logits!(pooled, { graph, parameters }) });
  });
  return {
    labels,
    tags,
    network,
    async read(rows, progress) {
      const texts = rows.map(({ text }) => text);
      const { pooled, ...scores }: { pooled: Floats } & Outputs['scores'] =
        tags.length > 0
          ? await readWords(network, body, rows, progress)
          : { pooled: await (frozen ? encoder.embed!(texts, progress) : readPooled(encoder, body, texts, progress)) };
      if (labels.length > 0)
        scores.logits = rows.length > 0 ? (await head.run({ pooled })).logits : zeros([0, labels.length]);
      return { labels, tags, scores, width: encoder.width };
    },
    async release() {
      await body.release();
      await head.release();
    },
  };
}
