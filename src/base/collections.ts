import { LRUCache } from 'lru-cache';

/** Groups in order of first appearance. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, i) => i);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** The position of the first largest value. */
export function argmax(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

/** The value that `share` of them lie below. */
export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Adds the value, and says whether it was new. */
export function claim(taken: Set<string>, value: string): boolean {
  return taken.size < taken.add(value).size;
}

const MOST_REMEMBERED = 100_000;

/** Remembers the results of the latest words, so that an endless stream of words takes no more memory. */
export function remembering<T>(compute: (word: string) => T): (word: string) => T {
  // Unlike `max`, `maxSize` reserves no memory up front. A result may be undefined, which the cache cannot hold bare.
  const known = new LRUCache<string, { result: T }>({
    maxSize: MOST_REMEMBERED,
    sizeCalculation: () => 1,
    memoMethod: (word) => ({ result: compute(word) }),
  });
  return (word) => known.memo(word).result;
}
