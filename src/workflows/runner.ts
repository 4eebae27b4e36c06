// The runner that makes a pipeline durable: each step is an activity, and each part is a child workflow.
import {
  ActivityFailure,
  ApplicationFailure,
  ChildWorkflowFailure,
  continueAsNew,
  executeChild,
  isCancellation,
  proxyActivities,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { ComputeActivities } from '../activities/compute.js';
import type { ControlActivities } from '../activities/control.js';
import type { Device } from '../base/device.js';
import { FAILURES } from '../base/step.js';
import { computeQueueOf } from '../pipelines/queues.js';
import type { Execute, Runner } from '../pipelines/runner.js';

/** A longer history goes on in a new one. */
const MOST_EVENTS = 2_000;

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
export const compute = () => onDevice<ComputeActivities>('cpu');

/** The failure that an activity threw, from under those of the activity and the child workflow. */
function rootFailure(error: unknown): ApplicationFailure | undefined {
  if (error instanceof ActivityFailure || error instanceof ChildWorkflowFailure) return rootFailure(error.cause);
  return error instanceof ApplicationFailure ? error : undefined;
}

export const failureOf: Runner['failureOf'] = (error) => {
  if (!(error instanceof TemporalFailure) || isCancellation(error)) return undefined;
  const { type, message, details } = rootFailure(error) ?? ApplicationFailure.create({ message: error.message });
  const explanation = details?.[0] as string | undefined;
  return { type: type ?? undefined, badInput: type === FAILURES.input, message, explanation };
};

/** Cells that need the same step share one activity, and so also its failure. */
function sharedSteps(): Execute {
  const started = new Map<string, Promise<never>>();
  return (step, inputs, info) => {
    const key = JSON.stringify([step.name, inputs]);
    const device = step.accelerated?.(inputs) ? (info.engine?.provider ?? 'cpu') : 'cpu';
    const activity = onDevice<Record<string, (...args: unknown[]) => Promise<never>>>(device)[step.name];
    if (info.recompute || !started.has(key)) started.set(key, activity(inputs, info));
    return started.get(key)!;
  };
}

export function temporalRunner(): Runner {
  const { workflowId, runId } = workflowInfo();
  return {
    step: sharedSteps(),
    records: {
      nextSamples: control.nextSamples,
      loadSample: control.loadSample,
      loadFinal: control.loadFinal,
      recordCell: control.recordCell,
      completeReport: control.completeReport,
      discard: control.discard,
      recordOutcome: control.recordOutcome,
      summarise: (run) => compute().summarise(run, { run, title: 'comparing' }),
      register: (registering) =>
        compute().register(registering, {
          run: registering.run,
          title: `comparing with ${registering.name}@${registering.alias}`,
        }),
    },
    // The children of a workflow that was terminated may still be ending, so each execution names its own.
    child: ({ name }, id, input) =>
      executeChild(name, { workflowId: `${workflowId}/${runId.slice(-8)}/${id}`, args: [input] }),
    failureOf,
    history: { isLong: () => workflowInfo().historyLength >= MOST_EVENTS, continueWith: continueAsNew },
  };
}
