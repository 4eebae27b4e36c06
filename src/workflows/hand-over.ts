// The model that a run hands over: trained on the final sample, calibrated on rows that it never saw, and measured.
import type { FinalInput } from '../activities/control.js';
import { methodsOf, titleAt, type MethodIndex } from '../spec/cells.js';
import type { BlobId, HandedOver, Sample } from '../spec/run-spec.js';
import * as core from '../steps/core.js';
import type { HeldReading } from '../steps/trust-steps.js';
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

export async function handOver(steps: SampleSteps, { peers }: FinalInput, at: MethodIndex): Promise<HandedOver> {
  const { spec, sample } = steps;
  const { task, target } = spec;
  const subject = `${titleAt(spec, at)}, to hand over`;
  const { trained, additions, read } = await trainedOn(steps, at, subject);

  // The cells have read these rows already, so this finds stored steps.
  const hasCell = (fold: Sample) =>
    methodsOf(spec, fold).some((each) => each.model === at.model && each.augmenter === at.augmenter);
  const held = sample.dev ? [await read(sample.dev)] : [];
  for (const fold of sample.dev ? [] : peers.filter((each) => each.fold && hasCell(each))) {
    held.push(await (await trainedOn(steps.on(fold), at, subject)).read((fold.dev ?? fold.test)!));
  }
  const offTopic = spec.offTopic ? await read(spec.offTopic) : undefined;
  const { fitted } = await steps.take(core.calibrate, {
    task,
    train: sample.dev && sample.train,
    held,
    target,
    offTopic,
  });

  const test = peers.find(({ fold }) => !fold)?.test;
  const scored = test ? [await read(test)] : held;
  const { trust } = await steps.take(core.assess, {
    task,
    train: (test ?? sample.dev) && sample.train,
    fitted,
    scored,
    offTopic,
  });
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
