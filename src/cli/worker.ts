import { InputError } from '../base/errors.js';
import { readSettings } from '../base/settings.js';
import { serve } from '../client/standing-worker.js';
import type { Device } from '../base/device.js';
import { threadsFor } from '../runs/concurrency.js';
import { stopSignal, wholeNumber } from './standing.js';

interface Flags {
  device: Device;
  slots: string;
  threads?: string;
  metrics?: string;
}

export async function workerCommand({ device, ...flags }: Flags): Promise<number> {
  const settings = readSettings(process.env);
  const slots = wholeNumber('--slots', flags.slots, 1, 64);

  const threads = flags.threads
    ? wholeNumber('--threads', flags.threads, 1, 256)
    : (settings.threads ?? threadsFor(slots));
  if (flags.metrics && !/^(.+:)?\d+$/.test(flags.metrics)) throw new InputError('--metrics takes PORT or HOST:PORT');
  const metrics = flags.metrics?.replace(/^\d+$/, '127.0.0.1:$&');
  await serve({ ...settings, threads }, { device, slots, metrics, signal: stopSignal(), log: console.log });
  return 0;
}
