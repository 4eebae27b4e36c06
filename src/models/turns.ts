// Readings that share a process take turns, so that a short one does not wait for the end of a long one.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate, setTimeout } from 'node:timers/promises';

/** A reading goes one step on after this, however many others come before it. */
const PATIENCE_MS = 1000;

const ownRank = new AsyncLocalStorage<number>();
const ranks = new Map<Promise<unknown>, number>();

/** Does `work`, which lets that of a lower rank go first wherever it calls `giveWay`. */
export function inTurn<T>(rank: number, work: () => Promise<T>): Promise<T> {
  const done = ownRank.run(rank, work);
  ranks.set(done, rank);
  return done.finally(() => ranks.delete(done));
}

/** It does nothing outside `inTurn`. */
export async function giveWay(): Promise<void> {
  const own = ownRank.getStore();
  if (!own) return;
  // Lets in the work that has arrived meanwhile.
  await setImmediate();
  const ahead = [...ranks].filter(([, rank]) => rank < own).map(([done]) => done);
  if (ahead.length > 0) await Promise.race([Promise.allSettled(ahead), setTimeout(PATIENCE_MS, null, { ref: false })]);
}
