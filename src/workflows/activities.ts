import {
  ActivityFailure,
  ApplicationFailure,
  ChildWorkflowFailure,
  proxyActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { ControlActivities } from '../activities/control.js';
import type { Failure } from '../spec/cells.js';
import { computeQueueOf, deviceFor, type ComputeName } from '../spec/queues.js';
import { FAILURES, type Place } from '../spec/steps.js';
import type { Compute } from './sample-steps.js';

const PATIENCE = {
  // Heartbeats come from outside any busy process, so this is only how soon a dead worker is noticed.
  heartbeatTimeout: '8 seconds',
  // A step that outlasts this goes on from its checkpoint.
  startToCloseTimeout: '12 hours',
  // Each interruption costs an attempt, so there are many: enough for a bucket that is away for an hour. The worker
  // itself gives up on a step that keeps failing.
  retry: {
    initialInterval: '200 milliseconds',
    backoffCoefficient: 1.3,
    maximumInterval: '20 seconds',
    maximumAttempts: 200,
  },
} as const;

/** They read and write small records. */
export const control = proxyActivities<ControlActivities>(PATIENCE);

/** Each call goes to the queue of the device that it needs. */
export const compute = new Proxy({} as Compute, {
  get: (_, activity: ComputeName) => (inputs: never, place: Place) => {
    const taskQueue = computeQueueOf(workflowInfo().taskQueue, deviceFor(activity, inputs, place.engine?.provider));
    return proxyActivities<Compute>({ ...PATIENCE, taskQueue })[activity](inputs, place);
  },
});

/** The failure that an activity threw, from under those of the activity and the child workflow. */
export function rootFailure(error: unknown): ApplicationFailure | undefined {
  if (error instanceof ActivityFailure || error instanceof ChildWorkflowFailure) return rootFailure(error.cause);
  return error instanceof ApplicationFailure ? error : undefined;
}

export function failureOf(error: Error): Failure {
  const { type, message, details } = rootFailure(error) ?? ApplicationFailure.create({ message: error.message });
  return { badInput: type === FAILURES.input, message, explanation: details?.[0] as string | undefined };
}
