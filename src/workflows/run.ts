import {
  ApplicationFailure,
  CancellationScope,
  executeChild,
  isCancellation,
  proxyActivities,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { ControlActivities } from '../activities/control.js';
import type { Cell, RunSpec, Sample } from '../spec/run-spec.js';
import { FAILURES } from '../spec/steps.js';
import type { Outcome } from '../tracking/runs.js';
import { computeActivities, rootFailure } from './compute.js';
import { sampleWorkflow } from './sample.js';

// It writes one small record.
const { recordOutcome } = proxyActivities<ControlActivities>({ startToCloseTimeout: '10 seconds' });

function labelOf(sample: Sample, all: Sample[]): string {
  const varies = (key: 'shots' | 'seed') => all.some((other) => other[key] !== sample[key]);
  const parts = [varies('shots') && `${sample.shots} shots`, varies('seed') && `seed ${sample.seed}`];
  return [...parts, sample.fold && `fold ${sample.fold}`].filter(Boolean).join(', ');
}

function outcomeOf(error: TemporalFailure): Outcome {
  if (isCancellation(error)) return { state: 'cancelled' };
  const { type, message, details } = rootFailure(error) ?? ApplicationFailure.create({ message: error.message });
  return {
    state: 'failed',
    badInput: type === FAILURES.input,
    message,
    explanation: details?.[0] as string | undefined,
  };
}

/** A whole `run` or `augment`: a child workflow for each sample, then the report. Its outcome goes to the store. */
export async function runWorkflow({ run, spec }: { run: string; spec: RunSpec }): Promise<void> {
  const { samples, ...shared } = spec;
  try {
    const cells: Cell[][] = [];
    for (const [index, sample] of samples.entries()) {
      const input = { run, label: labelOf(sample, samples), spec: shared, sample };
      cells.push(
        await executeChild(sampleWorkflow, { workflowId: `${workflowInfo().workflowId}/${index}`, args: [input] }),
      );
    }
    const { report } = await computeActivities().summarise({ spec, cells }, { run, title: 'comparing' });
    await recordOutcome(run, { state: 'finished', report });
  } catch (error) {
    if (error instanceof TemporalFailure)
      await CancellationScope.nonCancellable(() => recordOutcome(run, outcomeOf(error)));
    throw error;
  }
}
