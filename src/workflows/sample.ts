import { ActivityFailure, continueAsNew, isCancellation, workflowInfo } from '@temporalio/workflow';
import type { SampleInput } from '../activities/control.js';
import type { Pairing, SampleAddress } from '../spec/cells.js';
import type { BlobId, Registration } from '../spec/run-spec.js';
import { FAILURES } from '../spec/steps.js';
import { compute, control, failureOf, rootFailure } from './activities.js';
import { augment, handOver, runCell } from './cell.js';
import { SampleSteps } from './sample-steps.js';

/** How often a cell starts over because an artifact went missing under it. Only the lost steps are computed again. */
const MOST_RESTARTS = 2;
/** A longer history goes on in a new one. */
const MOST_EVENTS = 2_000;

async function restarting<T>(steps: SampleSteps, work: () => Promise<T>): Promise<T> {
  for (let restarts = 0; ; restarts++) {
    try {
      return await work();
    } catch (error) {
      if (rootFailure(error)?.type !== FAILURES.missingBlob || restarts === MOST_RESTARTS) throw error;
      steps.forgetTaken();
    }
  }
}

const stepsOn = (input: SampleInput) => new SampleSteps(compute, input);
const isAfter = (a: Pairing, b: Pairing) => (a.augmenter - b.augmenter || a.model - b.model) > 0;

/** The cells of one sample that have not finished. One that fails is recorded, and the others go on. */
export async function sampleWorkflow(run: string, address: SampleAddress, after?: Pairing): Promise<void> {
  const { left, ...input } = await control.loadSample(run, address);
  const steps = stepsOn(input);
  for (const pairing of left.filter((each) => !after || isAfter(each, after))) {
    const cell = { ...address, ...pairing };
    try {
      if (input.spec.command === 'run') await restarting(steps, () => runCell(steps, cell));
      else await control.recordCell(run, cell, { augmentation: await restarting(steps, () => augment(steps, cell)) });
    } catch (error) {
      if (
        !(error instanceof ActivityFailure) ||
        isCancellation(error) ||
        rootFailure(error)?.type === FAILURES.diskFull
      )
        throw error;
      await control.recordCell(run, cell, { failure: failureOf(error) });
    }
    if (workflowInfo().historyLength < MOST_EVENTS) continue;
    await steps.tidyUp();
    await continueAsNew<typeof sampleWorkflow>(run, address, pairing);
  }
  await steps.tidyUp();
}

/** Trains the best of a data set's cells on its final sample, unless that is done already. */
export async function handOverWorkflow(
  run: string,
  data: number,
  best: Pairing,
): Promise<{ model: BlobId; register?: Registration } | null> {
  const input = await control.loadFinal(run, data);
  if (!input) return null;
  const steps = stepsOn(input);
  const model = await restarting(steps, () => handOver(steps, best));
  await steps.tidyUp();
  return { model, register: input.spec.register };
}
