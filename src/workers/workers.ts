import { fileURLToPath } from 'node:url';
import { DefaultLogger, makeTelemetryFilterString, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { controlActivities } from '../activities/control.js';
import type { Settings } from '../base/settings.js';
import { computeQueueOf } from '../spec/steps.js';
import type { Store } from '../store/store.js';
import { ComputePool } from './compute-pool.js';
import { forwardingActivities } from './compute-worker.js';

export interface Workers {
  /** Rejects if a worker cannot go on. It never resolves. */
  failure: Promise<never>;
  /** Hands back the step in hand, which goes on from its checkpoint when a worker next runs. */
  stop(): Promise<void>;
}

let installed = false;

/** Temporal's own logs would only repeat, at length, what the outcome of a run says. Signals are the caller's. */
export function installRuntime(): void {
  if (installed) return;
  installed = true;
  Runtime.install({
    logger: new DefaultLogger('ERROR', () => undefined),
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
    },
  });
}

/** Starts the control worker, which runs the workflows, and unless it has no `slots` the compute worker. */
export async function startWorkers(
  { settings, store, address, queue }: { settings: Settings; store: Store; address: string; queue: string },
  slots: number,
): Promise<Workers> {
  installRuntime();
  const compute = new ComputePool(settings, slots);
  const connection = await NativeConnection.connect({ address });
  const shared = { connection, namespace: settings.temporalNamespace };
  let fail!: (error: unknown) => void;
  const failure = new Promise<never>((_, reject) => (fail = reject));
  failure.catch(() => undefined);

  const workers: Worker[] = [];
  if (slots > 0) {
    compute.warmUp();
    workers.push(
      await Worker.create({
        ...shared,
        taskQueue: computeQueueOf(queue),
        activities: forwardingActivities(store, compute, fail),
        maxConcurrentActivityTaskExecutions: slots,
        // A cancellation arrives only with a heartbeat.
        maxHeartbeatThrottleInterval: '1 second',
      }),
    );
  }
  workers.push(
    await Worker.create({
      ...shared,
      taskQueue: queue,
      workflowBundle: { codePath: fileURLToPath(new URL('../workflows/bundle.js', import.meta.url)) },
      activities: controlActivities(store),
      // By default a fault in a workflow, such as one that an upgrade changed, would stall it silently for ever.
      workflowFailureErrorTypes: { '*': ['Error'] },
      // How long a workflow waits for the worker that last ran it, which may be dead.
      stickyQueueScheduleToStartTimeout: '2 seconds',
      // Only the run and its samples in hand are worth keeping in memory.
      maxCachedWorkflows: 2 * slots + 10,
    }),
  );
  const running = workers.map((worker) => worker.run().catch(fail));
  return {
    failure,
    async stop() {
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      await Promise.all(running);
      await compute.stop();
      await connection.close();
    },
  };
}
