import { zeros, type Tensors } from './values.js';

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
