import {
  ActivityFailure,
  ApplicationFailure,
  ChildWorkflowFailure,
  proxyActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { RunActivities } from '../activities/compute.js';
import type { ControlActivities } from '../activities/control.js';
import type { Failure } from '../spec/cells.js';
import type { Device } from '../spec/engine.js';
import { computeQueueOf } from '../spec/queues.js';
import { FAILURES } from '../spec/step.js';
import type { Execute } from './sample-steps.js';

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

const onDevice = <Activities>(device: Device) =>
  proxyActivities<Activities>({ ...PATIENCE, taskQueue: computeQueueOf(workflowInfo().taskQueue, device) });

/** The activities that compute, but are no steps. */
export const compute = () => onDevice<RunActivities>('cpu');

/** Each step is an activity of its name, on the queue of the device that it needs. */
export const executeStep: Execute = (step, inputs, info) => {
  const device = step.accelerated?.(inputs) ? (info.engine?.provider ?? 'cpu') : 'cpu';
  return onDevice<Record<string, (...args: unknown[]) => Promise<never>>>(device)[step.name](inputs, info);
};

/** The failure that an activity threw, from under those of the activity and the child workflow. */
export function rootFailure(error: unknown): ApplicationFailure | undefined {
  if (error instanceof ActivityFailure || error instanceof ChildWorkflowFailure) return rootFailure(error.cause);
  return error instanceof ApplicationFailure ? error : undefined;
}

export function failureOf(error: Error): Failure {
  const { type, message, details } = rootFailure(error) ?? ApplicationFailure.create({ message: error.message });
  return { badInput: type === FAILURES.input, message, explanation: details?.[0] as string | undefined };
}
