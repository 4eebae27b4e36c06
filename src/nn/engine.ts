import { availableParallelism } from 'node:os';
import { PLAIN_ENGINE, type Engine } from '../spec/engine.js';

/** Batches of a few hundred tokens do not keep more threads busy. */
const MOST_THREADS = 8;

/** How this process builds and runs its graphs from now on. A process computes one thing at a time. */
export const engine: Engine & { threads: number } = {
  ...PLAIN_ENGINE,
  threads: Math.min(availableParallelism(), MOST_THREADS),
};
