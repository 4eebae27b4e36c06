import { hostname } from 'node:os';
import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { errorCode } from '../base/errors.js';
import { isLoopback } from '../base/loopback.js';
import type { Settings } from '../base/settings.js';
import { explainFailure } from '../base/stack-trace.js';
import { FAILURES } from '../base/step.js';
import type { Services } from '../runs/services.js';
import type { Store } from '../store/store.js';

const HEARTBEAT_MS = 500;

type Activities = Record<string, (...args: never[]) => Promise<unknown>>;

/** The activities with heartbeats, and with failures that hold no user's text. */
export function guarded({ store, settings }: Services, activities: Activities): Activities {
  const translate = failureTranslator(store, settings.home);
  const guard =
    (activity: Activities[string]) =>
    async (...args: never[]) => {
      const context = Context.current();
      const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      try {
        return await activity(...args);
      } catch (error) {
        if (context.cancellationDetails?.cancelRequested) throw new CancelledFailure('The run was cancelled.');
        if (context.cancellationSignal.aborted) throw ApplicationFailure.retryable('The worker stopped.');
        throw await translate(error as Error, `${context.info.workflowExecution?.runId} ${context.info.activityId}`);
      } finally {
        clearInterval(timer);
      }
    };
  return Object.fromEntries(Object.entries(activities).map(([name, activity]) => [name, guard(activity)]));
}

/** A step that fails this often for a reason of its own fails its cell. Interruptions do not count. */
const MOST_FAILURES = 3;

/** Turns errors into failures. Temporal's history gets only a reference to a message that may quote a user's text. */
function failureTranslator(store: Store, home: string) {
  const counts = new Map<string, number>();
  const plain = (error: Error) => {
    if (errorCode(error) === 'ENOSPC') return ApplicationFailure.nonRetryable(error.message, FAILURES.diskFull);
    if (error.name === FAILURES.missingBlob) return ApplicationFailure.nonRetryable(error.message, error.name);
    return error.name === FAILURES.store ? ApplicationFailure.retryable(error.message, error.name) : undefined;
  };
  const hidden = async (error: Error, activity: string) => {
    const details = [await store.put(Buffer.from(explainFailure(error, home, hostname())))];
    const badInput = error.name === FAILURES.input;
    const count = (counts.get(activity) ?? 0) + 1;
    const nonRetryable = badInput || count >= MOST_FAILURES;
    if (nonRetryable) counts.delete(activity);
    else counts.set(activity, count);
    const message = 'The step failed. The store has the explanation.';
    return ApplicationFailure.create({
      message,
      type: badInput ? FAILURES.input : FAILURES.other,
      nonRetryable,
      details,
    });
  };
  /** `activity` is the same for each attempt at one. */
  return async (error: Error, activity: string): Promise<Error> =>
    plain(error) ?? hidden(error, activity).catch((cause: Error) => plain(cause) ?? cause);
}

/**
 * A cancellation arrives only with a heartbeat, so they are frequent on this machine. Temporal Cloud bills each one, so
 * a remote server gets as few as the 8 seconds of the activities' heartbeat timeout allow.
 */
export function heartbeatIntervalMs({ temporalAddress }: Pick<Settings, 'temporalAddress'>): number {
  return !temporalAddress || isLoopback(temporalAddress.replace(/:\d+$/, '')) ? 1_000 : 5_000;
}
