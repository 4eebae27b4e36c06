// The head of `embedding`, `prototype` and `bert`. A text's logits are `scale · max(weight · vector + bias, floors)`,
// for its unit vector.
import { learned, type Building } from '../../nn/building.js';
import type { Tensor } from '../../nn/graph.js';
import { add, atLeast, largestOver, linear, multiply, unitRows } from '../../nn/ops.js';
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
  /** What the names of its parameters start with, if another head has `head`. */
  prefix?: string;
}

/**
 * `parameters` has `head.weight [labels, width]`. It may have `head.bias`, `head.floors`, adapters, a `head.centre` that
 * is taken from every unit vector, and `head.tokens`, the vectors whose nearest tokens give a second score, to which
 * `head.tokenBias` is added.
 */
export function linearNetwork(encoder: Encoder, head: LinearHead, parameters: Tensors): Network {
  const { labels, scale, cosine, prefix = 'head' } = head;
  const fixed = (name: string) => parameters.get(`${prefix}.${name}`);
  const part = (building: Building, name: string) =>
    fixed(name) && learned(building, `${prefix}.${name}`, () => fixed(name)!);
  const direction = (states: Tensor) => {
    const centre = fixed('centre');
    if (!centre) return unitRows(states);
    const opposite = { ...centre, data: centre.data.map((value) => -value) };
    return unitRows(add(unitRows(states), states.graph.constant(opposite)));
  };
  const nearest: Network['nearest'] = ({ tokens }, building) => {
    const vectors = unitRows(part(building, 'tokens')!);
    const cosines = linear(direction(tokens!.states), vectors, part(building, 'tokenBias'), true);
    return largestOver(cosines, tokens!.grid);
  };
  return {
    ...{ encoder, labels, tags: [], parameters },
    nearest: fixed('tokens') && nearest,
    logits(summary, building) {
      const g = building.graph;
      const weight = part(building, 'weight')!;
      const scores = linear(
        direction(summary.pooled),
        cosine ? unitRows(weight) : weight,
        part(building, 'bias'),
        true,
      );
      const floors = fixed('floors');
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
