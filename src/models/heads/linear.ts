// The head of `embedding`, `prototype` and `bert`. A text's logits are `scale · max(weight · vector + bias, floors)`,
// for its unit vector.
import { learned, type Building } from '../../nn/building.js';
import type { Tensor } from '../../nn/graph.js';
import { largestOver } from '../../nn/largest-over.js';
import { add, atLeast, linear, multiply, unitRows } from '../../nn/ops.js';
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

/**
 * `parameters` has `head.weight [labels, width]`. It may have `head.bias`, `head.floors`, adapters, a `head.centre` that
 * is taken from every unit vector, and `head.tokens`, the vectors whose nearest tokens give a second score.
 */
export function linearNetwork(encoder: Encoder, { labels, scale, cosine }: LinearHead, parameters: Tensors): Network {
  const part = (building: Building, name: string) =>
    parameters.has(name) ? learned(building, name, () => parameters.get(name)!) : undefined;
  const direction = (states: Tensor) => {
    const centre = parameters.get('head.centre');
    if (!centre) return unitRows(states);
    const opposite = { ...centre, data: centre.data.map((value) => -value) };
    return unitRows(add(unitRows(states), states.graph.constant(opposite)));
  };
  const nearest: Network['nearest'] = ({ tokens }, building) => {
    const cosines = linear(direction(tokens!.states), unitRows(part(building, 'head.tokens')!), undefined, true);
    return largestOver(cosines, tokens!.grid);
  };
  return {
    ...{ encoder, labels, tags: [], parameters },
    nearest: parameters.has('head.tokens') ? nearest : undefined,
    logits(summary, building) {
      const g = building.graph;
      const weight = part(building, 'head.weight')!;
      const scores = linear(
        direction(summary.pooled),
        cosine ? unitRows(weight) : weight,
        part(building, 'head.bias'),
        true,
      );
      const floors = parameters.get('head.floors');
      const views = summary.nearest ? [scores, summary.nearest] : [scores];
      return views.map((view) => multiply(floors ? atLeast(view, g.constant(floors)) : view, g.scalar(scale)));
    },
  };
}

export const saveLinear = (head: LinearHead, parameters: Tensors) => saveTensors(parameters, head);

export const loadLinear: ModelCode['load'] = async (spec, saved, pretrained) => {
  const { tensors, info } = loadTensors<LinearHead>(saved);
  const frozen = [...tensors.keys()].every((name) => name.startsWith('head.'));
  return networkModel(linearNetwork(await pretrained.transformer(spec), info, tensors), { frozen });
};
