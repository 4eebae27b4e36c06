import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker, type NativeConnectionOptions } from '@temporalio/worker';
import { controlActivities } from '../activities/control.js';
import type { Device } from '../base/device.js';
import { computeQueueOf } from '../pipelines/queues.js';
import type { Services } from '../runs/services.js';
import { ComputePool } from './compute-pool.js';
import { forwardingActivities } from './compute-worker.js';
import { guarded, heartbeatIntervalMs } from './guarded.js';
import { installRuntime } from './runtime.js';
import { sealedWorker } from './sealing.js';

export interface Workers {
  /** Rejects if a worker cannot go on. It never resolves. */
  failure: Promise<never>;
  /** Checkpoints the steps in hand, and hands them back. */
  stop(): Promise<void>;
}

export interface Duties {
  /** The queue of the workflows, which a worker of the CPU also runs. */
  queue: string;
  devices: Device[];
  /** Steps at once on each device. */
  slots: number;
}

export async function startWorkers(
  services: Services,
  { route, key }: { route: NativeConnectionOptions; key?: Uint8Array },
  { queue, devices, slots }: Duties,
): Promise<Workers> {
  const { settings, store } = services;
  installRuntime();
  const pools = devices.map(() => new ComputePool(settings, slots));
  for (const pool of pools) pool.warmUp();
  const connection = await NativeConnection.connect(route);
  const shared = {
    ...(key && sealedWorker(key)),
    connection,
    namespace: settings.temporalNamespace,
    maxHeartbeatThrottleInterval: heartbeatIntervalMs(settings),
  } as const;
  let fail!: (error: unknown) => void;
  const failure = new Promise<never>((_, reject) => (fail = reject));
  failure.catch(() => undefined);

  const workers: Worker[] = [];
  for (const [i, device] of devices.entries()) {
    workers.push(
      await Worker.create({
        ...shared,
        taskQueue: computeQueueOf(queue, device),
        activities: guarded(services, forwardingActivities(store, pools[i])),
        maxConcurrentActivityTaskExecutions: slots,
      }),
    );
  }
  if (devices.includes('cpu')) {
    workers.push(
      await Worker.create({
        ...shared,
        taskQueue: queue,
        workflowBundle: { codePath: fileURLToPath(new URL('../workflows/bundle.js', import.meta.url)) },
        activities: guarded(services, controlActivities(store)),
        // By default a fault in a workflow, such as one that an upgrade changed, would stall it silently for ever.
        workflowFailureErrorTypes: { '*': ['Error'] },
        // How long a workflow waits for the worker that last ran it, which may be dead.
        stickyQueueScheduleToStartTimeout: '2 seconds',
        // Only the runs and samples in hand are worth keeping in memory.
        maxCachedWorkflows: 2 * slots + 20,
      }),
    );
  }
  const running = workers.map((worker) => worker.run().catch(fail));
  return {
    failure,
    async stop() {
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      await Promise.all(running);
      await Promise.all(pools.map((pool) => pool.stop()));
      await connection.close();
    },
  };
}
