import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import type { Services } from '../planning/services.js';
import { failureTranslator } from './failures.js';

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
