import { randomUUID } from 'node:crypto';
import { Context } from '@temporalio/activity';
import type { ComputeActivities } from '../activities/compute.js';
import type { StepInfo } from '../base/step.js';
import { STEPS } from '../pipelines/steps/index.js';
import type { Store } from '../store/store.js';
import { REPORT_INTERVAL_MS, writeProgress, type StepProgress } from '../runs/progress.js';
import type { ComputePool } from './compute-pool.js';

/** The compiler keeps this the same as what the compute process has, which is too slow to load here. */
const OTHERS: Record<keyof ComputeActivities, true> = { summarise: true, register: true, planScheduledRun: true };

/** Temporal activities that hand their work to the compute process, and report progress meanwhile. */
export function forwardingActivities(store: Store, pool: ComputePool) {
  const worker = randomUUID();
  /** The run of each step under way, the oldest first. */
  const shown = new Map<StepProgress, string | undefined>();
  let written = Promise.resolve();
  let due = 0;
  /** A report that is lost costs nothing. */
  function report(): void {
    if (Date.now() < due) return;
    due = Infinity;
    const runs = [...new Set(shown.values())].filter((run) => run !== undefined);
    const stepsOf = (run: string) => [...shown.keys()].filter((step) => shown.get(step) === run);
    written = Promise.allSettled(runs.map((run) => writeProgress(store, run, worker, stepsOf(run)))).then(() => {
      due = Date.now() + REPORT_INTERVAL_MS / 4;
    });
  }

  async function forward(activity: string, inputs: unknown, info: StepInfo): Promise<unknown> {
    const {
      info: { workflowExecution },
      log,
      cancellationSignal,
    } = Context.current();
    const [part, parts] = info.part ?? [0, 1];
    const progress: StepProgress = { title: info.title, fraction: part > 0 ? part / parts : undefined };
    const hear = (fraction: number) => (progress.fraction = (part + fraction) / parts);
    shown.set(progress, info.run);
    const timer = setInterval(report, REPORT_INTERVAL_MS / 2);
    const start = Date.now();
    log.info('Step started', { run: info.run });
    try {
      const owner = workflowExecution?.workflowId ?? '';
      const result = await pool.use(owner, (compute) =>
        compute.call({ activity, inputs, info }, hear, cancellationSignal),
      );
      log.info('Step finished', { run: info.run, durationMs: Date.now() - start });
      return result;
    } finally {
      clearInterval(timer);
      // In a grid of cheap cells no activity lasts until the timer.
      report();
      shown.delete(progress);
      await written;
    }
  }

  return Object.fromEntries(
    Object.keys({ ...STEPS, ...OTHERS }).map((name) => [
      name,
      (inputs: unknown, info: StepInfo) => forward(name, inputs, info),
    ]),
  );
}
