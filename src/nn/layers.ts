import type { Random } from '../base/random.js';
import type { Precision } from '../base/device.js';
import { engine } from './engine.js';
import { Graph, type Tensor } from './graph.js';
import { BLOCK, int8Linear } from './int8.js';
import { add, layerNorm, linear, rmsNorm } from './ops.js';
import { compile, onDemand } from './program.js';
import { filled, zeros, type Floats, type Tensors } from './values.js';

/** A pretrained model's weights by name. */
export interface Weights {
  get: (name: string) => Floats;
  has: (name: string) => boolean;
  shapeOf: (name: string) => readonly number[];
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

const isInt8 = (weights: Weights, layer: string, precision = engine.precision) =>
  precision === 'int8' && weights.shapeOf(`${layer}.weight`).every((width) => width % BLOCK === 0);

function merge(weight: Tensor, a: Tensor, b: Tensor, transposed: boolean): Tensor {
  return weight.graph.op('Gemm', transposed ? [b, a, weight] : [a, b, weight], {
    transA: Number(transposed),
    transB: Number(transposed),
  });
}

const MERGERS = [false, true].map((transposed) =>
  onDemand(() => {
    const g = new Graph();
    const matrix = (name: string) => g.input(name, 'float32', [`${name}0`, `${name}1`]);
    return compile(g, { merged: merge(matrix('weight'), matrix('a'), matrix('b'), transposed) });
  }),
);

/** Layers for inference. LoRA adapters in `trained` are merged into the weights when the graph is compiled. */
export function frozenLayers(graph: Graph, weights: Weights, trained: Tensors = new Map()): Layers {
  const constant = (name: string) => graph.constant(weights.get(name));
  return {
    dense(x, name) {
      let weight = constant(`${name}.weight`);
      if (trained.has(down(name))) {
        const a = graph.constant(trained.get(down(name))!);
        const b = graph.constant(trained.get(up(name))!);
        weight = merge(weight, a, b, weights.transposed);
      }
      return linear(x, weight, biasOf(graph, weights, name), weights.transposed);
    },
    norm(x, name, epsilon) {
      const shift = biasOf(graph, weights, name) ?? graph.constant(zeros(weights.shapeOf(`${name}.weight`)));
      return layerNorm(x, constant(`${name}.weight`), shift, epsilon);
    },
    rmsNorm: (x, name, epsilon) => rmsNorm(x, constant(`${name}.weight`), epsilon),
  };
}

/** The same in a chosen precision. Only float32 matches an exported model exactly. */
export function layersIn(precision: Precision, graph: Graph, weights: Weights, trained: Tensors = new Map()): Layers {
  const exact = frozenLayers(graph, weights, trained);
  return {
    ...exact,
    dense(x, name) {
      if (!isInt8(weights, name, precision)) return exact.dense(x, name);
      const merged = async () => {
        const weight = weights.get(`${name}.weight`);
        const a = trained.get(down(name));
        const b = trained.get(up(name));
        return a && b ? (await MERGERS[Number(weights.transposed)].run({ weight, a, b })).merged : weight;
      };
      const y = int8Linear(x, merged, weights.transposed);
      const bias = biasOf(graph, weights, name);
      return bias ? add(y, bias) : y;
    },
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
      const shape = weights.shapeOf(`${name}.weight`);
      const weight = () => weights.get(`${name}.weight`);
      const [inputs, outputs] = weights.transposed ? shape.toReversed() : shape;
      const start = filled([inputs, rank], () => random.normal() / Math.sqrt(inputs));
      const narrow = linear(x, parameter(down(name), start));
      const widen = parameter(up(name), zeros([rank, outputs]));
      const bias = biasOf(graph, weights, name);
      return isInt8(weights, name)
        ? add(int8Linear(x, weight, weights.transposed), linear(narrow, widen, bias))
        : add(linear(x, graph.constant(weight()), bias, weights.transposed), linear(narrow, widen));
    },
  };
}
