import {
  ActivityFailure,
  ApplicationFailure,
  ChildWorkflowFailure,
  proxyActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { ComputeActivities } from '../activities/compute.js';
import { computeQueueOf, type Place } from '../spec/steps.js';

export type Compute = {
  [Name in keyof ComputeActivities]: (
    inputs: Parameters<ComputeActivities[Name]>[0],
    place: Place,
  ) => ReturnType<ComputeActivities[Name]>;
};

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
