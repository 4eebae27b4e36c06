import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { errorCode } from '../base/errors.js';
import { hashOf } from '../base/hash.js';
import { FAILURES, STEPS, type Place } from '../spec/steps.js';
import type { Store } from '../store/store.js';
import { REPORT_INTERVAL_MS, writeProgress } from '../tracking/progress.js';
import type { ComputeProcess, Request } from './compute-process.js';

const ACTIVITIES = [...Object.keys(STEPS), 'findEvaluation', 'discardModel'] as Request['activity'][];
/** A step that fails this often for a reason of its own fails the run. Interruptions do not count. */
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
export function forwardingActivities(store: Store, compute: ComputeProcess, onFault: (error: unknown) => void) {
  const failures = new Map<string, number>();

  async function forward(request: Request, { run, title, part: [part, parts] = [0, 1] }: Place): Promise<unknown> {
    const context = Context.current();
    let fraction = part > 0 ? part / parts : undefined;
    let written = Promise.resolve();
    const timer = setInterval(() => {
      context.heartbeat();
      written = written.then(() => writeProgress(store, run, { title, fraction })).catch(onFault);
    }, REPORT_INTERVAL_MS / 2);
    try {
      return await compute.call(request, (done) => (fraction = (part + done) / parts), context.cancellationSignal);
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
      await written;
    }
  }

  return Object.fromEntries(
    ACTIVITIES.map((activity) => [activity, (inputs: unknown, place: Place) => forward({ activity, inputs }, place)]),
  );
}
