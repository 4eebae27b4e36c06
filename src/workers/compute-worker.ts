import { randomUUID } from 'node:crypto';
import { Context } from '@temporalio/activity';
import type { ComputeActivities } from '../activities/compute.js';
import { COMPUTE_ACTIVITIES, type ComputeName } from '../spec/queues.js';
import type { Place } from '../spec/steps.js';
import type { Store } from '../store/store.js';
import { REPORT_INTERVAL_MS, writeProgress, type StepProgress } from '../tracking/progress.js';
import type { ComputePool } from './compute-pool.js';
import type { News } from './compute-process.js';

/** The compiler keeps this the same as what the compute process has, which is too slow to load here. */
const NAMES = Object.keys(COMPUTE_ACTIVITIES satisfies Record<keyof ComputeActivities, boolean>) as ComputeName[];

/** Temporal activities that hand their work to the compute process, and report progress meanwhile. */
export function forwardingActivities(store: Store, pool: ComputePool) {
  const worker = randomUUID();
  /** The run of each step under way, the oldest first. */
  const shown = new Map<StepProgress, string | undefined>();
  let [written, due] = [Promise.resolve(), 0];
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

  async function forward(activity: ComputeName, inputs: unknown, place: Place): Promise<unknown> {
    const { info, log, cancellationSignal } = Context.current();
    const [part, parts] = place.part ?? [0, 1];
    const titled = (stage = '') => [place.sample, `${stage} ${place.title}`.trim()].filter(Boolean).join(': ');
    const progress: StepProgress = { title: titled(), fraction: part > 0 ? part / parts : undefined };
    const hear = (news: News) => {
      Object.assign(
        progress,
        'stage' in news
          ? { title: titled(news.stage), fraction: undefined }
          : { fraction: (part + news.fraction) / parts },
      );
    };
    shown.set(progress, place.run);
    const [timer, start] = [setInterval(report, REPORT_INTERVAL_MS / 2), Date.now()];
    log.info('Step started', { run: place.run });
    try {
      const owner = info.workflowExecution?.workflowId ?? '';
      const result = await pool.use(owner, (compute) =>
        compute.call({ activity, inputs, place }, hear, cancellationSignal),
      );
      log.info('Step finished', { run: place.run, durationMs: Date.now() - start });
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
    NAMES.map((name) => [name, (inputs: unknown, place: Place) => forward(name, inputs, place)]),
  );
}
