import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { errorCode } from '../base/errors.js';
import { hashOf } from '../base/hash.js';
import { FAILURES, type Place } from '../spec/steps.js';
import type { Store } from '../store/store.js';
import { REPORT_INTERVAL_MS, writeProgress, type StepProgress } from '../tracking/progress.js';
import type { ComputePool } from './compute-pool.js';
import type { News, Request } from './compute-process.js';

/** The compiler keeps this the same as what the compute process has, which is too slow to load here. */
const ACTIVITIES: Record<Request['activity'], true> = {
  nameRows: true,
  applyRule: true,
  applyRival: true,
  fineTune: true,
  planGeneration: true,
  generate: true,
  ask: true,
  filter: true,
  evaluate: true,
  runCell: true,
  handOver: true,
  discardModels: true,
  summarise: true,
};
/** A step that fails this often for a reason of its own fails its cell. Interruptions do not count. */
const MOST_FAILURES = 3;

/** Temporal's history gets only a reference to the message, which may quote a user's text. */
async function toFailure(store: Store, error: Error, lastTry: boolean): Promise<ApplicationFailure> {
  if (errorCode(error) === 'ENOSPC') return ApplicationFailure.nonRetryable(error.message, FAILURES.diskFull);
  if (error.name === FAILURES.missingBlob) return ApplicationFailure.nonRetryable(error.message, error.name);
  const badInput = error.name === FAILURES.input;
  return ApplicationFailure.create({
    message: 'The step failed. The store has the explanation.',
    type: badInput ? FAILURES.input : FAILURES.other,
    nonRetryable: badInput || lastTry,
    details: [await store.put(Buffer.from(error.message))],
  });
}

/** Temporal activities that hand their work to the compute process, and heartbeat and report progress meanwhile. */
export function forwardingActivities(store: Store, pool: ComputePool, onFault: (error: unknown) => void) {
  const failures = new Map<string, number>();
  /** Those under way, the oldest first. A run shows the progress of that one. */
  const shown = new Set<StepProgress>();
  let [written, due] = [Promise.resolve(), 0];
  function report(run: string): void {
    const [oldest] = shown;
    if (Date.now() < due) return;
    due = Date.now() + REPORT_INTERVAL_MS / 4;
    written = written.then(() => writeProgress(store, run, oldest)).catch(onFault);
  }

  async function forward(request: Request, place: Place): Promise<unknown> {
    const context = Context.current();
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
    shown.add(progress);
    const timer = setInterval(() => {
      context.heartbeat();
      report(place.run);
    }, REPORT_INTERVAL_MS / 2);
    try {
      const owner = context.info.workflowExecution?.workflowId ?? '';
      return await pool.use(owner, (compute) => compute.call(request, hear, context.cancellationSignal));
    } catch (error) {
      if (context.cancellationSignal.aborted) {
        if (context.cancellationDetails?.cancelRequested) throw new CancelledFailure('The run was cancelled.');
        throw ApplicationFailure.retryable('The worker stopped.');
      }
      const key = hashOf(request);
      failures.set(key, (failures.get(key) ?? 0) + 1);
      throw await toFailure(store, error as Error, failures.get(key)! >= MOST_FAILURES);
    } finally {
      clearInterval(timer);
      // In a grid of cheap cells no activity lasts until the timer.
      report(place.run);
      shown.delete(progress);
      await written;
    }
  }

  const activities = Object.keys(ACTIVITIES) as Request['activity'][];
  return Object.fromEntries(
    activities.map((activity) => [activity, (inputs: unknown, place: Place) => forward({ activity, inputs }, place)]),
  );
}
