import type { Random } from '../base/random.js';
import type { Precision } from '../base/device.js';
import { engine } from './engine.js';
import { Graph, type Tensor } from './graph.js';
import { BLOCK, int8Linear } from './int8.js';
import { add, concat, layerNorm, linear, rmsNorm, split } from './ops.js';
import { compile, onDemand } from './program.js';
import { filled, stacked, zeros, type Floats, type Tensors } from './values.js';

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
  /** Several layers that read the same states give their results side by side. */
  dense(x: Tensor, ...names: string[]): Tensor;
  norm(x: Tensor, name: string, epsilon: number): Tensor;
  rmsNorm(x: Tensor, name: string, epsilon: number): Tensor;
}

const down = (layer: string) => `${layer}.lora_down`;
const up = (layer: string) => `${layer}.lora_up`;

/** Layers that share a product must all have a bias, or none. */
function biasOf(graph: Graph, weights: Weights, ...layers: string[]): Tensor | undefined {
  if (!weights.has(`${layers[0]}.bias`)) return undefined;
  return graph.constant(stacked(layers.map((layer) => weights.get(`${layer}.bias`))));
}

/** Several layers can share a product only if their weights, as `[out, in]`, can be stacked. */
function assertStackable({ transposed }: Weights, layers: string[]): void {
  if (layers.length > 1 && !transposed) throw new Error(`${layers.join(', ')} cannot share a product.`);
}

const isInt8 = (weights: Weights, layers: string[], precision = engine.precision) =>
  precision === 'int8' &&
  layers.every((layer) => weights.shapeOf(`${layer}.weight`).every((width) => width % BLOCK === 0));

const sideBySide = (parts: Tensor[], widths?: number[]) => (parts.length > 1 ? concat(parts, widths) : parts[0]);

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
  function dense(x: Tensor, name: string): Tensor {
    let weight = constant(`${name}.weight`);
    if (trained.has(down(name))) {
      const a = graph.constant(trained.get(down(name))!);
      const b = graph.constant(trained.get(up(name))!);
      weight = merge(weight, a, b, weights.transposed);
    }
    return linear(x, weight, biasOf(graph, weights, name), weights.transposed);
  }
  return {
    // An export's graph points at each weight in its file, so they are not stacked.
    dense: (x, ...names) => sideBySide(names.map((name) => dense(x, name))),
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
    dense(x, ...names) {
      if (!isInt8(weights, names, precision)) return exact.dense(x, ...names);
      assertStackable(weights, names);
      const merged = async (name: string) => {
        const weight = weights.get(`${name}.weight`);
        const a = trained.get(down(name));
        const b = trained.get(up(name));
        return a && b ? (await MERGERS[Number(weights.transposed)].run({ weight, a, b })).merged : weight;
      };
      const y = int8Linear(x, async () => stacked(await Promise.all(names.map(merged))), weights.transposed);
      const bias = biasOf(graph, weights, ...names);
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
    dense(x, ...names) {
      assertStackable(weights, names);
      const adapters = names.map((name) => {
        const shape = weights.shapeOf(`${name}.weight`);
        const [inputs, outputs] = weights.transposed ? shape.toReversed() : shape;
        const start = filled([inputs, rank], () => random.normal() / Math.sqrt(inputs));
        return { name, outputs, down: parameter(down(name), start), up: parameter(up(name), zeros([rank, outputs])) };
      });
      const narrow = linear(x, sideBySide(adapters.map((each) => each.down)));
      const narrows =
        names.length > 1
          ? split(
              narrow,
              names.map(() => rank),
            )
          : [narrow];
      const changes = adapters.map((each, i) => linear(narrows[i], each.up, biasOf(graph, weights, each.name)));
      const weight = () => stacked(names.map((name) => weights.get(`${name}.weight`)));
      const frozen = isInt8(weights, names)
        ? int8Linear(x, weight, weights.transposed)
        : linear(x, graph.constant(weight()), undefined, weights.transposed);
      return add(
        frozen,
        sideBySide(
          changes,
          adapters.map(({ outputs }) => outputs),
        ),
      );
    },
  };
}
