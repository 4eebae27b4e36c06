// The workflows. Each gives a pipeline, or a part of one, the runner of Temporal.
import { CancellationScope, executeChild, isCancellation } from '@temporalio/workflow';
import type { ComputeActivities } from '../activities/compute.js';
import { runCommand, type CommandInput } from '../pipelines/index.js';
import { packagePart, samplePart } from '../pipelines/run.js';
import type { Part } from '../pipelines/runner.js';
import { compute, control, failureOf, temporalRunner } from './runner.js';

const workflowOf =
  <Input, Result>(part: Part<Input, Result>) =>
  (input: Input) =>
    part.run(temporalRunner(), input);

export const sampleWorkflow = workflowOf(samplePart);
export const packageWorkflow = workflowOf(packagePart);

export async function runWorkflow(input: CommandInput): Promise<void> {
  try {
    await runCommand(temporalRunner(), input);
  } catch (error) {
    const recordCancellation = () => control.recordOutcome(input.run, { state: 'cancelled' });
    if (isCancellation(error)) await CancellationScope.nonCancellable(recordCancellation);
    throw error;
  }
}

/** What a schedule starts: read the data, and if it has changed, make a run that registers its model. */
export async function firingWorkflow(schedule: string): Promise<void> {
  let planned: Awaited<ReturnType<ComputeActivities['planScheduledRun']>> = null;
  try {
    planned = await compute().planScheduledRun(schedule, { title: 'reading the data' });
    if (planned) await executeChild(runWorkflow, { workflowId: planned.workflowId, args: [planned.input] });
    await control.recordScheduledRun(schedule, { run: planned?.input.run, fingerprint: planned?.fingerprint });
  } catch (error) {
    const failure = failureOf(error);
    if (failure) await control.recordScheduledRun(schedule, { run: planned?.input.run, failure });
    throw error;
  }
}
