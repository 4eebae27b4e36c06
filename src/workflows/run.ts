import {
  CancellationScope,
  continueAsNew,
  executeChild,
  isCancellation,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { Outcome } from '../tracking/runs.js';
import { FAILURES } from '../spec/step.js';
import { compute, control, failureOf, rootFailure } from './activities.js';
import { finishedWith } from './hand-over.js';
import { handOverWorkflow, sampleWorkflow } from './sample.js';

export interface RunInput {
  run: string;
  /** How many samples, and how many shards of one, are worked on at once. */
  concurrency: number;
  /** The position of the first sample to look at. */
  from?: number;
  /** The cells are gone through a second time, as a result was lost after its cell had finished. */
  mending?: true;
}

/** The children of a workflow that was terminated may still be ending, so each execution names its own. */
const child = (...name: (string | number)[]) =>
  [workflowInfo().workflowId, workflowInfo().runId.slice(-8), ...name].join('/');

/** Works on the next samples, and says where those after them start. */
async function runPage({ run, concurrency, from = 0 }: RunInput): Promise<number | undefined> {
  const { samples, next } = await control.nextSamples(run, from);
  const lane = async () => {
    for (let address; (address = samples.shift());) {
      await executeChild(sampleWorkflow, {
        workflowId: child(address.data, address.sample),
        args: [run, address, concurrency],
      });
    }
  };
  await Promise.all(Array.from({ length: concurrency }, lane));
  return next;
}

async function conclude({ run, concurrency }: RunInput): Promise<Outcome> {
  const summary = await compute().summarise(run, { run, title: 'comparing' });
  if ('failure' in summary) return { state: 'failed', ...summary.failure };
  const handed = [];
  for (const [data, best] of summary.best.entries()) {
    handed.push(
      await executeChild(handOverWorkflow, { workflowId: child(data, 'best'), args: [run, data, best, concurrency] }),
    );
  }
  const report = await control.completeReport(summary.report, handed);
  for (const [data, each] of handed.entries()) {
    if (!each?.register) continue;
    const { name, alias } = each.register;
    const registering = { ...each.register, run, data, model: each.best.model, report };
    await compute().register(registering, { run, title: `comparing with ${name}@${alias}` });
  }
  return finishedWith(report, summary.report, handed);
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
    await control.recordOutcome(run, await conclude(input));
  } catch (error) {
    if (!(error instanceof TemporalFailure)) throw error;
    if (rootFailure(error)?.type === FAILURES.missingBlob && !input.mending) {
      await continueAsNew<typeof runWorkflow>({ ...input, from: 0, mending: true });
    }
    const outcome: Outcome = isCancellation(error) ? { state: 'cancelled' } : { state: 'failed', ...failureOf(error) };
    await CancellationScope.nonCancellable(() => control.recordOutcome(run, outcome));
    throw error;
  }
}
