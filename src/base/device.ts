export const DEVICES = ['cpu', 'webgpu', 'cuda'] as const;
export const PRECISIONS = ['int8', 'float32'] as const;

export type Device = (typeof DEVICES)[number];
/** Of the frozen weights in training and sampling. All else is always float32. */
export type Precision = (typeof PRECISIONS)[number];

/** What a run's neural networks compute on. */
export interface Engine {
  provider: Device;
  precision: Precision;
}

/** That of a spec which names none. */
export const PLAIN_ENGINE: Engine = { provider: 'cpu', precision: 'float32' };

/** Batches of a few hundred tokens do not keep more threads busy. */
export const MOST_THREADS = 8;
