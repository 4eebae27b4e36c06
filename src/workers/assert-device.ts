import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { usableAdapter } from '../nn/webgpu/adapter.js';
import type { Device } from '../base/device.js';
import { ComputeProcess } from './compute-process.js';

/** Fails, naming what is missing, unless this machine can compute on the device. Returns a WebGPU adapter's name. */
export async function assertDevice(settings: Settings, provider: Device): Promise<string | undefined> {
  if (provider === 'cpu') return;
  if (provider === 'webgpu') return (await usableAdapter()).name;
  const compute = new ComputeProcess(settings);
  const info = { engine: { provider, precision: 'float32' } } as const;
  try {
    await compute.call({ activity: 'checkDevice', inputs: null, info }, () => undefined, new AbortController().signal);
  } catch (error) {
    throw new InputError((error as Error).message);
  } finally {
    await compute.stop();
  }
}
