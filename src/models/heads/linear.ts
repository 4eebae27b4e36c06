// The head of `embedding`, `prototype` and `bert`. A text's logits are `scale · max(weight · vector + bias, floors)`,
// for its unit vector.
import { learned } from '../../nn/building.js';
import { atLeast, linear, multiply, unitRows } from '../../nn/ops.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import type { Tensors } from '../../nn/values.js';
import type { Encoder } from '../encoders/encoder.js';
import type { ModelCode } from '../model.js';
import { networkModel, type Network } from '../network.js';

interface LinearHead {
  labels: string[];
  scale: number;
  /** The weights are brought to length 1 too, so that the scores are cosines. */
  cosine?: boolean;
}

/** `parameters` has `head.weight [labels, width]`, and may have `head.bias`, `head.floors` and adapters. */
export function linearNetwork(encoder: Encoder, { labels, scale, cosine }: LinearHead, parameters: Tensors): Network {
  return {
    encoder,
    labels,
    tags: [],
    parameters,
    logits(pooled, building) {
      const g = building.graph;
      const part = (name: string) =>
        parameters.has(name) ? learned(building, name, () => parameters.get(name)!) : undefined;
      const weight = part('head.weight')!;
      const scores = linear(unitRows(pooled), cosine ? unitRows(weight) : weight, part('head.bias'), true);
      const floors = parameters.get('head.floors');
      return multiply(floors ? atLeast(scores, g.constant(floors)) : scores, g.scalar(scale));
    },
  };
}

export const saveLinear = (head: LinearHead, parameters: Tensors) => saveTensors(parameters, head);

export const loadLinear: ModelCode['load'] = async (spec, saved, pretrained) => {
  const { tensors, info } = loadTensors<LinearHead>(saved);
  const frozen = [...tensors.keys()].every((name) => name.startsWith('head.'));
  return networkModel(linearNetwork(await pretrained.transformer(spec), info, tensors), { frozen });
};
