import type { Device } from './engine.js';

/** The compute queue that belongs to a queue of workflows. */
export const computeQueueOf = (queue: string, device: Device) => `${queue}-${device === 'cpu' ? 'cpu' : 'gpu'}`;
