// How many steps a network trains for, and what it reads at each.
import { clamp } from '../base/collections.js';
import { batchesOf } from './packing.js';

export interface Duration {
  /** In tokens, or in words for a network that reads words. */
  batchLength: number;
  /** Passes' worth of steps. Below `leastSteps` and above `mostSteps`, the steps follow the data more slowly. */
  epochs: number;
  leastSteps: number;
  mostSteps: number;
}

/** Data shorter than this needs fewer than the least steps: by the root of its length, and down to a share of them. */
const SMALL = { length: 2_000, leastShare: 0.25 };
/** Past the most steps, they grow by this power of the data. */
const GROWTH = 0.7;

/** `length` is that of all the items of an epoch. The steps are always enough to read each item once. */
export function stepsFor({ batchLength, epochs, leastSteps, mostSteps }: Duration, length: number): number {
  const pass = length / batchLength;
  const least = leastSteps * clamp(Math.sqrt(length / SMALL.length), SMALL.leastShare, 1);
  const most = mostSteps * Math.max(1, (epochs * pass) / mostSteps) ** GROWTH;
  return Math.ceil(Math.max(pass, clamp(epochs * pass, least, most)));
}

/** At least `count` batches, from as many epochs as that takes. Each epoch must have an item. */
export function fillBatches<Item extends { length: number }>(
  count: number,
  batchLength: number,
  itemsOf: (epoch: number) => Item[],
): Item[][] {
  let batches: Item[][] = [];
  for (let epoch = 0; batches.length < count; epoch++) {
    batches = batches.concat(batchesOf(itemsOf(epoch), ({ length }) => length, batchLength));
  }
  return batches;
}
