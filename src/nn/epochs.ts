// How many steps a network trains for, and what it reads at each.
import { clamp } from '../base/collections.js';
import { batchesOf } from './packing.js';

export interface Duration {
  /** In tokens, or in words for a network that reads words. */
  batchLength: number;
  /** Passes' worth of steps, kept between the least and the most. */
  epochs: number;
  leastSteps: number;
  mostSteps: number;
}

/** `length` is that of all the items of an epoch. */
export function stepsFor({ batchLength, epochs, leastSteps, mostSteps }: Duration, length: number): number {
  return clamp(Math.ceil((epochs * length) / batchLength), leastSteps, mostSteps);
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
