// The LSTM classifier of Anaby-Tavor et al. (2020): word vectors, an LSTM and two dense layers. Ours is the taggers'
// bidirectional encoder, and the dense layers read the mean of its states.
import { labelsIn } from '../../../data/example.js';
import type { Summary } from '../../../inference/network.js';
import { learned, type Building } from '../../../nn/building.js';
import type { Tensor } from '../../../nn/graph.js';
import { gelu, linear } from '../../../nn/ops.js';
import { loadTensors, saveTensors } from '../../../nn/safetensors.js';
import { filled, zeros, type Tensors } from '../../../nn/values.js';
import type { Encoder } from '../../encoders/encoder.js';
import type { ModelCode } from '../../model.js';
import { networkModel, type Network } from '../../network.js';
import { trainNetwork, type Recipe } from '../../train-network.js';

const HIDDEN = 128;

const RECIPE: Recipe = {
  name: 'lstm',
  ...{ batchLength: 192, epochs: 15, leastSteps: 600, mostSteps: 3000, softBatches: 1, rate: 5e-3, headRate: 5e-3 },
};

function dense(building: Building, name: string, x: Tensor, [inputs, outputs]: [number, number]): Tensor {
  const weight = learned(building, `${name}.weight`, (random) =>
    filled([inputs, outputs], () => random.normal() / inputs ** 0.5),
  );
  const bias = learned(building, `${name}.bias`, () => zeros([outputs]));
  return linear(x, weight, bias);
}

function networkOf(encoder: Encoder, labels: string[], parameters: Tensors): Network {
  const logits = ({ pooled }: Summary<Tensor>, building: Building) => {
    const hidden = gelu(dense(building, 'hidden', pooled, [encoder.width, HIDDEN]));
    return [dense(building, 'head', hidden, [HIDDEN, labels.length])];
  };
  return { encoder, labels, tags: [], parameters, logits };
}

export const lstm: ModelCode = {
  async train(spec, data, pretrained, job) {
    const network = networkOf(await pretrained.bilstm(spec), labelsIn(data.rows), new Map());
    await trainNetwork(network, RECIPE, data, job);
    return saveTensors(network.parameters, { labels: network.labels });
  },
  async load(spec, saved, pretrained) {
    const { tensors, info } = loadTensors<{ labels: string[] } | string[]>(saved);
    // Up to store format 4, the labels are all that was saved.
    const labels = Array.isArray(info) ? info : info.labels;
    return networkModel(networkOf(await pretrained.bilstm(spec), labels, tensors));
  },
};
