import { hostname } from 'node:os';
import { ApplicationFailure } from '@temporalio/activity';
import { errorCode } from '../base/errors.js';
import { explainFailure } from '../base/stack-trace.js';
import { FAILURES } from '../spec/step.js';
import type { Store } from '../store/store.js';

/** A step that fails this often for a reason of its own fails its cell. Interruptions do not count. */
const MOST_FAILURES = 3;

/** Turns errors into failures. Temporal's history gets only a reference to a message that may quote a user's text. */
export function failureTranslator(store: Store, home: string) {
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
