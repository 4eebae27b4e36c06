// A worker that serves a project's shared queues until it is told to stop.
import { randomUUID } from 'node:crypto';
import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { servicesFor } from '../runs/services.js';
import type { Device } from '../base/device.js';
import { computeQueueOf } from '../pipelines/queues.js';
import { RUN_VERSION } from '../base/step.js';
import { dropDownloads } from '../store/uploads.js';
import { announceWorker, PRESENCE_INTERVAL_MS, sharedQueueOf, withdrawWorker } from '../runs/queues.js';
import { listSchedules } from '../registry/schedules.js';
import { assertDevice } from '../workers/assert-device.js';
import { installRuntime, type Reporting } from '../workers/runtime.js';
import { withTemporal } from './connection.js';
import { prepareHome } from './home.js';
import { runWorkers } from './own-workers.js';
import { restoreWork } from './restore-work.js';

export interface WorkerOptions extends Reporting {
  device: Device;
  slots: number;
  signal: AbortSignal;
}

export async function serve(settings: Settings, { device, slots, signal, ...reporting }: WorkerOptions): Promise<void> {
  const services = servicesFor(settings);
  const { store } = services;
  const id = randomUUID();
  const queue = sharedQueueOf(settings);
  await prepareHome(settings);
  const adapter = await assertDevice(settings, device);
  await store.assertAtomic();
  let logger: Record<'info' | 'warn', (message: string, fields?: object) => void>;
  try {
    logger = installRuntime(reporting).logger;
  } catch (error) {
    throw reporting.metrics ? new InputError(`--metrics ${reporting.metrics} cannot be listened on`) : error;
  }
  const working = withTemporal(settings, { signal, note: (message) => logger.info(message) }, async (link) => {
    const warnOf = (schedule: string) => logger.warn('A record is damaged', { schedule });
    if (device === 'cpu') await restoreWork(services, link.client, await listSchedules(store, warnOf));
    // A worker that has stopped cannot learn that a run was deleted.
    link.finally(() => store.dropCopies());
    const { failure } = await runWorkers(services, link, { queue, devices: [device], slots });
    signal.throwIfAborted();
    const announce = async () => {
      await announceWorker(store, id, { generation: RUN_VERSION, device });
      if (!settings.store) return;
      await store.tidy();
      await dropDownloads(settings, store);
    };
    const timer = setInterval(
      () => void announce().catch(() => logger.warn('The store does not answer')),
      PRESENCE_INTERVAL_MS,
    );
    link.finally(async () => {
      clearInterval(timer);
      await withdrawWorker(store, id).catch(() => undefined);
    });
    await announce();
    logger.info('Worker ready', {
      queues: [...(device === 'cpu' ? [queue] : []), computeQueueOf(queue, device)],
      adapter,
    });
    return failure;
  });
  await working.catch((error: Error) => (signal.aborted ? logger.info('Worker stopped') : Promise.reject(error)));
}
