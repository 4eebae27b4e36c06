import {
  CancellationScope,
  continueAsNew,
  executeChild,
  isCancellation,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { Outcome } from '../tracking/runs.js';
import { computeActivities, control, failureOf } from './activities.js';
import { handOverWorkflow, sampleWorkflow } from './sample.js';

export interface RunInput {
  run: string;
  /** How many samples are worked on at once. */
  concurrency: number;
  /** The position of the first sample to look at. */
  from?: number;
}

const child = (...name: (string | number)[]) => [workflowInfo().workflowId, ...name].join('/');

/** Works on the next samples, and says where those after them start. */
async function runPage({ run, concurrency, from = 0 }: RunInput): Promise<number | undefined> {
  const { samples, next } = await control.nextSamples(run, from);
  const lane = async () => {
    for (let address; (address = samples.shift());) {
      await executeChild(sampleWorkflow, { workflowId: child(address.data, address.sample), args: [run, address] });
    }
  };
  await Promise.all(Array.from({ length: concurrency }, lane));
  return next;
}

async function conclude(run: string): Promise<Outcome> {
  const summary = await computeActivities().summarise(run, { run, title: 'comparing' });
  if ('failure' in summary) return { state: 'failed', ...summary.failure };
  const models = [];
  for (const [data, best] of summary.best.entries()) {
    models.push(await executeChild(handOverWorkflow, { workflowId: child(data, 'best'), args: [run, data, best] }));
  }
  return { state: 'finished', report: summary.report, models };
}

/**
 * A whole `run` or `augment`: a child workflow for each sample, the report, then the best model. The spec, the cells and
 * the outcome are in the store, so no payload or history grows with the grid.
 */
export async function runWorkflow(input: RunInput): Promise<void> {
  const { run } = input;
  try {
    const from = await runPage(input);
    if (from !== undefined) await continueAsNew<typeof runWorkflow>({ ...input, from });
    await control.recordOutcome(run, await conclude(run));
  } catch (error) {
    if (!(error instanceof TemporalFailure)) throw error;
    const outcome: Outcome = isCancellation(error) ? { state: 'cancelled' } : { state: 'failed', ...failureOf(error) };
    await CancellationScope.nonCancellable(() => control.recordOutcome(run, outcome));
    throw error;
  }
}
