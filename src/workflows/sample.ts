import { ActivityFailure, continueAsNew, isCancellation, workflowInfo } from '@temporalio/workflow';
import type { MethodIndex, SampleAddress } from '../spec/cells.js';
import type { Registration } from '../spec/run-spec.js';
import { FAILURES } from '../spec/step.js';
import type { Handing } from '../tracking/complete-report.js';
import { control, executeStep, failureOf, rootFailure } from './activities.js';
import { runCell } from './cell.js';
import { handOver } from './hand-over.js';
import { SampleSteps } from './sample-steps.js';

/** How often a cell starts over because an artifact went missing under it. Only the lost steps are computed again. */
const MOST_RESTARTS = 2;
/** A longer history goes on in a new one. */
const MOST_EVENTS = 2_000;

async function restarting<T>(steps: SampleSteps, work: () => Promise<T>): Promise<T> {
  for (let restarts = 0; ; restarts++) {
    steps.mend(restarts > 0);
    try {
      return await work();
    } catch (error) {
      if (rootFailure(error)?.type !== FAILURES.missingBlob || restarts === MOST_RESTARTS) throw error;
    }
  }
}

async function tidyUp({ spare }: SampleSteps): Promise<void> {
  if (spare.size > 0) await control.discard([...spare]);
}

const isAfter = (a: MethodIndex, b: MethodIndex) => (a.augmenter - b.augmenter || a.model - b.model) > 0;
const failsOneCell = (error: unknown): error is ActivityFailure =>
  error instanceof ActivityFailure && !isCancellation(error) && rootFailure(error)?.type !== FAILURES.diskFull;

/**
 * The cells of one sample that have not finished. One that fails is recorded, and the others go on. `width` is how many
 * independent steps, such as shards, may be under way at once.
 */
export async function sampleWorkflow(
  run: string,
  address: SampleAddress,
  width: number,
  after?: MethodIndex,
): Promise<void> {
  const { left, ...input } = await control.loadSample(run, address);
  const steps = new SampleSteps(executeStep, input, width);
  for (const method of left.filter((each) => !after || isAfter(each, after))) {
    const cell = await restarting(steps, () => runCell(steps, method)).catch((error: unknown) => {
      if (!failsOneCell(error)) throw error;
      return { failure: failureOf(error) };
    });
    await control.recordCell(run, { ...address, ...method }, cell);
    if (workflowInfo().historyLength < MOST_EVENTS) continue;
    await tidyUp(steps);
    await continueAsNew<typeof sampleWorkflow>(run, address, width, method);
  }
  await tidyUp(steps);
}

/** Trains the best of a data set's cells on its final sample, unless that is done already. */
export async function handOverWorkflow(
  run: string,
  data: number,
  best: MethodIndex,
  width: number,
): Promise<(Handing & { register?: Registration }) | null> {
  const input = await control.loadFinal(run, data);
  if (!input) return null;
  const steps = new SampleSteps(executeStep, input, width);
  const { student, register } = input.spec;
  const handed = (at: MethodIndex) => restarting(steps, () => handOver(steps, input, at));
  const handing = { best: await handed(best), student: student && (await handed(student)) };
  await tidyUp(steps);
  return { ...handing, register };
}
