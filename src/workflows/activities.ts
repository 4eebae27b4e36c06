import {
  ActivityFailure,
  ApplicationFailure,
  ChildWorkflowFailure,
  proxyActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { ControlActivities } from '../activities/control.js';
import type { Failure } from '../spec/cells.js';
import { computeQueueOf, FAILURES } from '../spec/steps.js';
import type { Compute } from './sample-steps.js';

// They read and write small records.
export const control = proxyActivities<ControlActivities>({
  startToCloseTimeout: '20 seconds',
  retry: { maximumAttempts: 10, maximumInterval: '2 seconds' },
});

export function computeActivities(): Compute {
  return proxyActivities<Compute>({
    taskQueue: computeQueueOf(workflowInfo().taskQueue),
    // Heartbeats come from outside the busy process, so this is only how soon a dead worker is noticed.
    heartbeatTimeout: '8 seconds',
    // A step that outlasts this goes on from its checkpoint.
    startToCloseTimeout: '12 hours',
    // Each interruption costs an attempt, so there are many. The worker itself gives up on a step that keeps failing.
    retry: { initialInterval: '200 milliseconds', maximumInterval: '2 seconds', maximumAttempts: 200 },
  });
}

/** The failure that an activity threw, from under those of the activity and the child workflow. */
export function rootFailure(error: unknown): ApplicationFailure | undefined {
  if (error instanceof ActivityFailure || error instanceof ChildWorkflowFailure) return rootFailure(error.cause);
  return error instanceof ApplicationFailure ? error : undefined;
}

export function failureOf(error: Error): Failure {
  const { type, message, details } = rootFailure(error) ?? ApplicationFailure.create({ message: error.message });
  return { badInput: type === FAILURES.input, message, explanation: details?.[0] as string | undefined };
}
