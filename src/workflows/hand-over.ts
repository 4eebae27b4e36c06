// The model that a run hands over: trained on the final sample, calibrated on rows that it never saw, and measured.
import type { FinalInput } from '../activities/control.js';
import { isMethod, methodsOf, titleAt, type MethodIndex } from '../spec/cells.js';
import type { BlobId, HandedOver, Sample } from '../spec/run-spec.js';
import * as core from '../steps/core.js';
import type { HeldReading } from '../steps/trust-steps.js';
import type { Handing } from '../tracking/complete-report.js';
import type { Outcome } from '../tracking/runs.js';
import { augment } from './cell.js';
import type { SampleSteps } from './sample-steps.js';

async function trainedOn(steps: SampleSteps, at: MethodIndex, subject: string) {
  const { augmentation, ...additions } = await augment(steps, at);
  const trained = await steps.train(steps.spec.models[at.model], additions, subject);
  const read = async (rows: BlobId): Promise<HeldReading> => ({
    reading: await steps.read(trained, rows, subject),
    rows,
  });
  return { trained, additions, read };
}

/** Each fold's own model on the rows that it held out. The cells have read those, so this finds stored steps. */
async function readFolds(steps: SampleSteps, peers: Sample[], at: MethodIndex, subject: string) {
  const hasCell = (fold: Sample) => methodsOf(steps.spec, fold).some((each) => isMethod(each, at));
  const held: HeldReading[] = [];
  for (const fold of peers.filter((each) => each.fold && hasCell(each))) {
    const { read } = await trainedOn(steps.on(fold), at, subject);
    held.push(await read((fold.dev ?? fold.test)!));
  }
  return held;
}

export async function handOver(steps: SampleSteps, { peers }: FinalInput, at: MethodIndex): Promise<HandedOver> {
  const { spec, sample } = steps;
  const { task, target } = spec;
  const subject = `${titleAt(spec, at)}, to hand over`;
  const { trained, additions, read } = await trainedOn(steps, at, subject);

  // Dev rows that are among the `train` rows do not count. A fold's rows are all among those.
  const heldOut = sample.dev
    ? { held: [await read(sample.dev)], train: sample.train }
    : { held: await readFolds(steps, peers, at, subject) };
  const offTopic = spec.offTopic ? await read(spec.offTopic) : undefined;
  const { fitted } = await steps.take(core.calibrate, { task, ...heldOut, target, offTopic });

  const test = peers.find(({ fold }) => !fold)?.test;
  const { held: scored, train } = test ? { held: [await read(test)], train: sample.train } : heldOut;
  const { trust } = await steps.take(core.assess, { task, train, fitted, scored, offTopic });
  const packing = {
    task,
    model: trained.model,
    members: trained.members,
    train: sample.train,
    added: additions.added,
    synonyms: spec.synonyms,
    fitted,
  };
  const { model } = await steps.take(
    core.handOver,
    { ...packing, augmenter: spec.augmenters[at.augmenter].name },
    'the model',
  );
  return { model, trust, ...(spec.student && (await steps.take(core.weigh, { model, rows: sample.train }, subject))) };
}

/** `draft` is the report before the models of the data sets were `handed` over. */
export function finishedWith(report: BlobId, draft: BlobId, handed: (Handing | null)[]): Outcome {
  const students = handed.map((each) => each?.student?.model ?? null);
  return {
    state: 'finished',
    report,
    draft,
    models: handed.map((each) => each?.best.model ?? null),
    students: students.some(Boolean) ? students : undefined,
  };
}
