import { join } from 'node:path';
import type { Tensor } from '../graph.js';
import { atLeast, gelu, linear, multiply, split, tanh, unitRows } from '../ops.js';
import type { Activation, SentenceConfig } from '../pretrained/sentence-config.js';
import { TensorFile } from '../safetensors.js';

const ACTIVATIONS: Record<Activation, (x: Tensor) => Tensor> = {
  Identity: (x) => x,
  Tanh: tanh,
  ReLU: (x) => atLeast(x, x.graph.scalar(0)),
  GELU: gelu,
};

/** The frozen dense layers that some sentence encoders, such as LaBSE, put after their pooling. */
export interface Projection {
  width: number;
  /** `[texts, width]`, from the sums of each text's states with their count as one more column. */
  apply(sums: Tensor): Tensor;
}

export function openProjection(folder: string, config: SentenceConfig, stateWidth: number): Projection | undefined {
  if (config.layers.length === 0) return undefined;
  let width = stateWidth;
  const steps = config.layers.map((layer) => {
    if (layer.type === 'Normalize') return unitRows;
    const file = TensorFile.open(join(folder, layer.weights));
    const weight = file.get('linear.weight');
    const bias = file.has('linear.bias') ? file.get('linear.bias') : undefined;
    width = weight.shape[0];
    return (x: Tensor) =>
      ACTIVATIONS[layer.activation](linear(x, x.graph.constant(weight), bias && x.graph.constant(bias), true));
  });
  return {
    width,
    apply(sums) {
      const g = sums.graph;
      const [states, count] = split(sums, [stateWidth, 1]);
      // A row without a word has no window.
      const least = g.op('Max', [count, g.scalar(1)]);
      const divisor = config.pooling === 'rootMean' ? g.op('Sqrt', [least]) : least;
      return steps.reduce((x, step) => step(x), multiply(states, g.op('Div', [g.scalar(1), divisor])));
    },
  };
}
