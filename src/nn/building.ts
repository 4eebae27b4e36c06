import type { Random } from '../base/random.js';
import type { Precision } from '../base/device.js';
import type { Graph, Tensor } from './graph.js';
import { layersIn, loraLayers, type Layers, type Weights } from './layers.js';
import type { Floats, Tensors } from './values.js';

const RANK = 16;

/** A graph being built: for training if it has `random`, which draws the starting values; else from saved `parameters`. */
export interface Building {
  graph: Graph;
  parameters: Tensors;
  random?: Random;
}

/** A parameter in training, and its trained value afterwards. */
export function learned(
  { graph, parameters, random }: Building,
  name: string,
  start: (random: Random) => Floats,
): Tensor {
  if (!random) return graph.constant(parameters.get(name)!);
  const value = start(random);
  parameters.set(name, value);
  return graph.parameter(name, value.shape);
}

/** Pretrained layers with LoRA adapters: training ones, or the trained ones merged in, in `precision`. */
export function adapted(
  { graph, parameters, random }: Building,
  weights: Weights,
  precision: Precision = 'float32',
): Layers {
  return random
    ? loraLayers(graph, weights, { rank: RANK, random, parameters })
    : layersIn(precision, graph, weights, parameters);
}
