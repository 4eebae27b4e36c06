import type { Tensor } from './graph.js';
import { floats, zeros, type Tensors } from './values.js';

const BETA1 = 0.9;
const BETA2 = 0.999;
const EPSILON = 1e-8;

/** The running mean and mean square of each parameter's gradient, as `[2, size]`. */
export function initialMoments(parameters: Tensors): Tensors {
  return new Map(Array.from(parameters, ([name, { data }]) => [name, zeros([2, data.length])]));
}

/** One AdamW update in place (Loshchilov & Hutter 2019). `step` counts from 1, and the gradient is times `scale`. */
export function adamw(
  values: Float32Array,
  gradient: Float32Array,
  moments: Float32Array,
  { step, rate, decay, scale }: { step: number; rate: number; decay: number; scale: number },
): void {
  const size = values.length;
  const stride = rate / (1 - BETA1 ** step);
  const correction = 1 / (1 - BETA2 ** step);
  const kept = 1 - rate * decay;
  for (let i = 0; i < size; i++) {
    const slope = gradient[i] * scale;
    const mean = (moments[i] = BETA1 * moments[i] + (1 - BETA1) * slope);
    const square = (moments[size + i] = BETA2 * moments[size + i] + (1 - BETA2) * slope * slope);
    values[i] = values[i] * kept - (stride * mean) / (Math.sqrt(square * correction) + EPSILON);
  }
}

/** The inputs that `adamwInGraph` adds. */
export function factorsOf(step: number, schedule: number) {
  return {
    '#schedule': floats([schedule], []),
    '#meanCorrection': floats([1 / (1 - BETA1 ** step)], []),
    '#squareCorrection': floats([1 / (1 - BETA2 ** step)], []),
  };
}

/** The same update as operators, from the values and both moments to the next ones. `rates` has each value's peak. */
export function adamwInGraph([values, mean, square]: Tensor[], slope: Tensor, rates: Tensor, decay: number): Tensor[] {
  const g = slope.graph;
  const times = (t: Tensor, factor: number) => g.op('Mul', [t, g.scalar(factor)]);
  const timesFed = (t: Tensor, name: string) => g.op('Mul', [t, g.input(name, 'float32', [])]);
  const blend = (old: Tensor, fresh: Tensor, kept: number) => g.op('Add', [times(old, kept), times(fresh, 1 - kept)]);
  const nextMean = blend(mean, slope, BETA1);
  const nextSquare = blend(square, g.op('Mul', [slope, slope]), BETA2);
  const spread = g.op('Add', [g.op('Sqrt', [timesFed(nextSquare, '#squareCorrection')]), g.scalar(EPSILON)]);
  const direction = g.op('Add', [g.op('Div', [timesFed(nextMean, '#meanCorrection'), spread]), times(values, decay)]);
  return [g.op('Sub', [values, g.op('Mul', [direction, timesFed(rates, '#schedule')])]), nextMean, nextSquare];
}
