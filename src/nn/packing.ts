import { sum } from '../base/collections.js';
import { zeros, type Floats } from './values.js';

/** Added to an attention score to rule it out. */
export const MASKED = -1e9;

/** The attention mask for sequences laid end to end: a token sees its own sequence, or if `causal` only its past. */
export function packedMask(lengths: readonly number[], causal: boolean): Floats {
  const count = sum(lengths);
  const mask = zeros([count, count]);
  mask.data.fill(MASKED);
  let start = 0;
  for (const length of lengths) {
    for (let row = start; row < start + length; row++) {
      mask.data.fill(0, row * count + start, row * count + (causal ? row + 1 : start + length));
    }
    start += length;
  }
  return mask;
}

/** Cuts items, in order, into batches of at most `budget` tokens. A longer item is a batch by itself. */
export function batchesOf<T>(items: readonly T[], lengthOf: (item: T) => number, budget: number): T[][] {
  const batches: T[][] = [];
  let used = Infinity;
  for (const item of items) {
    const length = lengthOf(item);
    if (used + length > budget) {
      batches.push([]);
      used = 0;
    }
    batches[batches.length - 1].push(item);
    used += length;
  }
  return batches;
}
