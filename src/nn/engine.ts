import { availableParallelism } from 'node:os';
import { MOST_THREADS, PLAIN_ENGINE, type Engine } from '../spec/engine.js';

/** How this process builds and runs its graphs from now on. A process computes one thing at a time. */
export const engine: Engine & { threads: number } = {
  ...PLAIN_ENGINE,
  threads: Math.min(availableParallelism(), MOST_THREADS),
};
