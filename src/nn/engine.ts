import { AsyncLocalStorage } from 'node:async_hooks';
import { availableParallelism } from 'node:os';
import { MOST_THREADS, PLAIN_ENGINE, type Device, type Engine } from '../base/device.js';

/** How this process builds and runs its graphs from now on. A process computes one thing at a time. */
export const engine: Engine & { threads: number } = {
  ...PLAIN_ENGINE,
  threads: Math.min(availableParallelism(), MOST_THREADS),
};

const chosen = new AsyncLocalStorage<Device>();

export const currentProvider = () => chosen.getStore() ?? engine.provider;

/** Compiles the graphs of `work` for another provider, as a program may load models on several. */
export const withProvider = <T>(provider: Device, work: () => T): T => chosen.run(provider, work);
