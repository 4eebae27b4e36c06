import type { Random } from '../base/random.js';
import type { Graph, Tensor } from './graph.js';
import { add, layerNorm, linear, rmsNorm } from './ops.js';
import { filled, zeros, type Floats, type Tensors } from './values.js';

/** A pretrained model's weights by name. */
export interface Weights {
  get(name: string): Floats;
  has(name: string): boolean;
  /** Whether its linear layers are stored as `[out, in]`. */
  transposed: boolean;
}

/** How an architecture's named layers are built. An architecture is written once, and this decides what trains. */
export interface Layers {
  dense(x: Tensor, name: string): Tensor;
  norm(x: Tensor, name: string, epsilon: number): Tensor;
  rmsNorm(x: Tensor, name: string, epsilon: number): Tensor;
}

const down = (layer: string) => `${layer}.lora_down`;
const up = (layer: string) => `${layer}.lora_up`;

function biasOf(graph: Graph, weights: Weights, layer: string): Tensor | undefined {
  return weights.has(`${layer}.bias`) ? graph.constant(weights.get(`${layer}.bias`)) : undefined;
}

/** Layers for inference. LoRA adapters in `trained` are merged into the weights when the graph is compiled. */
export function frozenLayers(graph: Graph, weights: Weights, trained: Tensors = new Map()): Layers {
  const constant = (name: string) => graph.constant(weights.get(name));
  return {
    dense(x, name) {
      let weight = constant(`${name}.weight`);
      if (trained.has(down(name))) {
        const [a, b] = [down(name), up(name)].map((part) => graph.constant(trained.get(part)!));
        weight = weights.transposed
          ? graph.op('Gemm', [b, a, weight], { transA: 1, transB: 1 })
          : graph.op('Gemm', [a, b, weight]);
      }
      return linear(x, weight, biasOf(graph, weights, name), weights.transposed);
    },
    norm: (x, name, epsilon) => layerNorm(x, constant(`${name}.weight`), constant(`${name}.bias`), epsilon),
    rmsNorm: (x, name, epsilon) => rmsNorm(x, constant(`${name}.weight`), epsilon),
  };
}

/**
 * Frozen layers with a trained low-rank adapter on each linear one (LoRA, Hu et al. 2022). The adapters' starting
 * values are put in `parameters`. There is no separate alpha: it is folded into the scale of the first factor.
 */
export function loraLayers(
  graph: Graph,
  weights: Weights,
  { rank, random, parameters }: { rank: number; random: Random; parameters: Tensors },
): Layers {
  const parameter = (name: string, value: Floats) => {
    parameters.set(name, value);
    return graph.parameter(name, value.shape);
  };
  return {
    ...frozenLayers(graph, weights),
    dense(x, name) {
      const weight = weights.get(`${name}.weight`);
      const [inputs, outputs] = weights.transposed ? weight.shape.toReversed() : weight.shape;
      const start = filled([inputs, rank], () => random.normal() / Math.sqrt(inputs));
      const change = linear(linear(x, parameter(down(name), start)), parameter(up(name), zeros([rank, outputs])));
      return add(linear(x, graph.constant(weight), biasOf(graph, weights, name), weights.transposed), change);
    },
  };
}
