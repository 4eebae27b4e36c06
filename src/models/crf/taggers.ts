// An encoder under a linear-chain CRF, as both taggers of Dai & Adel (2020) are. We depart from their code in taking the
// tag set from the training rows alone, in windowing long sentences, in training for a set number of steps, and in
// starting the head of a pretrained encoder from the mentions.
import { tagSetOf } from '../../inference/tags.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import type { Encoder } from '../encoders/encoder.js';
import type { ModelCode } from '../model.js';
import { networkModel, type Network } from '../network.js';
import type { Pretrained } from '../pretrained.js';
import type { ModelSpec } from '../spec.js';
import { trainNetwork, type Recipe } from '../train-network.js';
import { DURATION } from './entry.js';
import { fitRuler } from './fit-ruler.js';
import { headRateFor, startingWeights } from './starting-weights.js';

function tagger(encoderOf: (pretrained: Pretrained, spec: ModelSpec) => Promise<Encoder>, recipe: Recipe): ModelCode {
  return {
    async train(spec, data, pretrained, job) {
      const encoder = await encoderOf(pretrained, spec);
      const network: Network = { encoder, labels: [], tags: tagSetOf(data.rows), parameters: new Map() };
      if (encoder.embed) network.parameters.set('head.weight', await startingWeights(encoder, network.tags, data.rows));
      const headRate = encoder.embed ? headRateFor(encoder, recipe.headRate) : recipe.headRate;
      await trainNetwork(network, { ...recipe, headRate }, data, job);
      return saveTensors(network.parameters, { tags: network.tags, ruler: fitRuler(data) });
    },
    async load(spec, saved, pretrained) {
      const { tensors: parameters, info } = loadTensors<Pick<Network, 'tags' | 'ruler'> | string[]>(saved);
      // Release 0.3.0 and earlier saved the tags alone.
      const own = Array.isArray(info) ? { tags: info } : info;
      return networkModel({ encoder: await encoderOf(pretrained, spec), labels: [], ...own, parameters });
    },
  };
}

export const bertCrf = tagger((pretrained, spec) => pretrained.transformer(spec), {
  name: 'tagger',
  ...DURATION,
  ...{ rate: 1e-3, headRate: 3e-3, dropout: 0.2, margin: 2 },
});

export const bilstmCrf = tagger((pretrained, spec) => pretrained.bilstm(spec), {
  name: 'tagger',
  ...{ batchLength: 192, epochs: 12, leastSteps: 500, mostSteps: 5000, rate: 5e-3, headRate: 1e-2, dropout: 0.5 },
});
