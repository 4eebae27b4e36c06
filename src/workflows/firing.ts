import { executeChild, isCancellation, TemporalFailure } from '@temporalio/workflow';
import type { RunActivities } from '../activities/compute.js';
import { compute, control, failureOf } from './activities.js';
import { runWorkflow } from './run.js';

/** One firing of a schedule: read the data, and if it has changed, make a run that registers its model. */
export async function firingWorkflow(schedule: string): Promise<void> {
  let planned: Awaited<ReturnType<RunActivities['planFiring']>> = null;
  try {
    planned = await compute().planFiring(schedule, { title: 'reading the data' });
    if (planned) await executeChild(runWorkflow, { workflowId: planned.workflowId, args: [planned.input] });
    await control.recordFiring(schedule, { run: planned?.input.run, fingerprint: planned?.fingerprint });
  } catch (error) {
    if (!(error instanceof TemporalFailure) || isCancellation(error)) throw error;
    await control.recordFiring(schedule, { run: planned?.input.run, failure: failureOf(error) });
    throw error;
  }
}
