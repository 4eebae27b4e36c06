import type { Device } from '../base/device.js';

const SUFFIXES: Record<Device, string> = { cpu: 'cpu', webgpu: 'webgpu', cuda: 'gpu' };

/** The compute queue that belongs to a queue of workflows. */
export const computeQueueOf = (queue: string, device: Device) => `${queue}-${SUFFIXES[device]}`;
