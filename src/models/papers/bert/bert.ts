// The BERT classifier of Anaby-Tavor et al. (2020). We depart from it in training LoRA adapters in place of all weights,
// and in putting the linear head on the mean of the tokens' states.
import { Random } from '../../../base/random.js';
import { labelsIn } from '../../../data/example.js';
import { filled, zeros } from '../../../nn/values.js';
import { addAnchors } from '../../centroids.js';
import { linearNetwork, loadLinear, saveLinear } from '../../heads/linear.js';
import type { ModelCode } from '../../model.js';
import { trainNetwork, type Recipe } from '../../train-network.js';

/** About the length of a state, which the head sees at length 1. */
const SCALE = 10;

const RECIPE: Recipe = {
  name: 'bert',
  ...{ batchLength: 160, epochs: 8, leastSteps: 100, mostSteps: 2000, softBatches: 1, rate: 1e-3, headRate: 5e-3 },
};

export const bert: ModelCode = {
  async train(spec, data, pretrained, job) {
    const encoder = await pretrained.transformer(spec);
    const head = { labels: labelsIn(data.rows), scale: SCALE };
    const random = new Random(data.seed, 'bert head');
    const parameters = new Map([
      ['head.weight', filled([head.labels.length, encoder.width], () => 0.02 * random.normal())],
      ['head.bias', zeros([head.labels.length])],
    ]);
    const network = linearNetwork(encoder, head, parameters);
    await trainNetwork(network, RECIPE, data, job);
    await addAnchors(network, data.rows);
    return saveLinear(head, parameters);
  },
  load: loadLinear,
};
