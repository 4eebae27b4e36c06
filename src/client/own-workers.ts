import { setTimeout } from 'node:timers/promises';
import type { Services } from '../runs/services.js';
import { startWorkers, type Duties } from '../workers/workers.js';
import type { Link } from './connection.js';

/** Workers wait for the server before they stop, so without one they are left. A checkpoint takes less than this. */
const STOP_MS = 25_000;

/** Runs workers in this process until the link closes. `failure` rejects if they cannot go on. */
export async function runWorkers(services: Services, link: Link, duties: Duties): Promise<{ failure: Promise<never> }> {
  const starting = startWorkers(services, link, duties);
  const stop = () =>
    starting.then(
      (workers) => workers.stop(),
      () => undefined,
    );
  link.finally(() => Promise.race([stop(), link.lost, setTimeout(STOP_MS, undefined, { ref: false })]));
  return starting;
}
