import { range } from '../base/collections.js';
import { indices, zeros } from './values.js';

/** Added to an attention score to rule it out. */
export const MASKED = -1e9;

/**
 * The feeds of `binInputs` for sequences laid end to end: a token sees its own sequence, or if `causal` only its past.
 * Bins are as long as the longest sequence, and are filled longest first.
 */
export function binFeeds(lengths: readonly number[], causal: boolean) {
  const size = Math.max(...lengths);
  const used: number[] = [];
  const starts: number[] = [];
  for (const i of range(lengths.length).sort((a, b) => lengths[b] - lengths[a])) {
    let bin = used.findIndex((count) => count + lengths[i] <= size);
    if (bin < 0) bin = used.push(0) - 1;
    starts[i] = bin * size + used[bin];
    used[bin] += lengths[i];
  }
  const mask = zeros([used.length, 1, size, size]);
  mask.data.fill(MASKED);
  const see = (slot: number, from: number, to: number) => mask.data.fill(0, slot * size + from, slot * size + to);
  used.forEach((count, bin) => range(size - count).forEach((spare) => see(bin * size + count + spare, count, size)));
  const slots = lengths.flatMap((length, i) =>
    range(length).map((token) => {
      see(starts[i] + token, starts[i] % size, (starts[i] % size) + (causal ? token + 1 : length));
      return starts[i] + token;
    }),
  );
  const binned = new Int32Array(used.length * size);
  slots.forEach((slot, token) => (binned[slot] = token));
  return { mask, binned: indices(binned, [used.length, size]), slots: indices(slots) };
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
