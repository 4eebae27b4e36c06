import type { Random } from '../base/random.js';
import { zeros, type Floats } from './values.js';

/** A mask to multiply by: 0 with probability `rate`, else what keeps the mean. All ones without `random`. */
export function dropoutMask(shape: readonly number[], rate: number, random?: Random): Floats {
  const mask = zeros(shape);
  const { data } = mask;
  if (!random) data.fill(1);
  else for (let i = 0; i < data.length; i++) data[i] = random.float() < rate ? 0 : 1 / (1 - rate);
  return mask;
}
