// Keeps writers and `gc` apart. A sweep announces itself and then looks at what is in use; a writer writes and then
// looks for sweeps. So either the sweep sees the write, or the writer sees the sweep, waits, and writes again.
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { ExplainedError } from '../base/errors.js';
import type { Backend } from './backend.js';

const POLL_MS = 200;
const RENEW_MS = 3_000;
/** A sweep that could not renew its record for this long deletes no more. */
const LEASE_MS = 15_000;
/** One whose record has not changed for this long was killed. The margin is for a deletion that is under way. */
const DEAD_MS = 30_000;

/** Its content changes with each sweep, which tells other machines to check their local copies. */
export const LAST_SWEEP = 'swept';

/** Returns once no sweep is under way. It goes by this machine's clock alone. */
export async function awaitSweeps(backend: Backend): Promise<void> {
  const firstSeen = new Map<string, number>();
  for (let sweeps; (sweeps = await backend.list('sweeps')).length > 0; await setTimeout(POLL_MS)) {
    for (const { key, modified } of sweeps) {
      const renewal = `${key} ${modified}`;
      if (!firstSeen.has(renewal)) firstSeen.set(renewal, Date.now());
      if (Date.now() - firstSeen.get(renewal)! > DEAD_MS) await backend.delete(key);
    }
  }
}

export type Sweeper = (remove: (key: string) => Promise<void>) => Promise<void>;

/** Holds writers back while `sweeper` decides what is unused and removes it. */
export async function sweep(backend: Backend, sweeper: Sweeper): Promise<void> {
  const id = randomUUID();
  const key = `sweeps/${id}`;
  let expires = Infinity;
  async function renew(): Promise<void> {
    const start = Date.now();
    if (start > expires) return;
    await backend.write(key, Buffer.from(id));
    if (Date.now() <= expires) expires = start + LEASE_MS;
  }
  await renew();
  let renewing = Promise.resolve();
  const timer = setInterval(() => void (renewing = renewing.then(renew).catch(() => undefined)), RENEW_MS);
  try {
    await sweeper(async (unused) => {
      if (Date.now() > expires) throw new ExplainedError('The store was too slow to clean up safely. Try again.');
      await backend.delete(unused);
    });
  } finally {
    clearInterval(timer);
    await renewing;
    await backend.delete(key);
    await backend.write(LAST_SWEEP, Buffer.from(id));
  }
}
