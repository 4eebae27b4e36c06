import type { Store } from './store.js';

/**
 * Gives a function that says yes at most `most` times, among all the processes that use `prefix`. Each yes creates a
 * numbered record, which only one of them can.
 */
export function allowanceIn(store: Store, prefix: string, most: number): () => Promise<boolean> {
  let next: number | undefined;
  return async () => {
    const taken = next ?? (await store.list(prefix)).length;
    next ??= taken;
    while (next < most) {
      const number = next++;
      try {
        if (await store.createRef(`${prefix}/${number}`, null)) return true;
      } catch (error) {
        next = Math.min(next, number);
        throw error;
      }
    }
    return false;
  };
}
