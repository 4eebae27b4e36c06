import type { Settings } from '../base/settings.js';
import { mayHaveGpu, usableAdapter } from '../nn/webgpu/adapter.js';
import type { RunSpec } from '../pipelines/spec.js';
import { devicesFor } from '../runs/queues.js';
import { assertDevice } from '../workers/assert-device.js';
import type { Observer } from './events.js';
import { neededBy } from './pretrained.js';

/** For a run with workers of its own: refuses a device that is not here, and tells of a GPU that it could use. */
export async function checkOwnDevices(settings: Settings, specs: RunSpec[], observer: Observer): Promise<void> {
  const devices = devicesFor(specs);
  for (const device of devices) {
    const adapter = await assertDevice(settings, device);
    if (adapter) observer.note?.(`The networks compute on ${adapter}.`);
    if (device === 'cuda') observer.note?.('--device cuda is untested on a GPU. The tested way is --device webgpu.');
  }
  const { device } = settings;
  if (!observer.note || device || devices.length > 1 || neededBy(specs).length === 0) return;
  if (!mayHaveGpu()) return;
  const idle = await usableAdapter().catch(() => undefined);
  if (idle) observer.note(`This run computes on the CPU. To use ${idle.name}, add --device webgpu.`);
}
