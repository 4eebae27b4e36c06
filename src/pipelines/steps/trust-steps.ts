// The steps that fit a final model's calibration, and then measure it.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import type { Logits } from '../../augmenters/entry.js';
import { loadList, loadLogits, type Blobs } from '../../augmenters/stored-rows.js';
import { range, sum } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import type { StepContext } from '../../base/step.js';
import type { Example } from '../../data/example.js';
import { seenInTrain } from '../../data/splits.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Held } from '../../evaluation/calibration.js';
import { assess, crossFit, fitCalibration, heldFor, type Calibrating, type Fitted } from '../../evaluation/trust.js';
import { MODELS } from '../../models/index.js';
import { openModel } from '../../models/load.js';
import { unpackModel } from '../../models/packed-model.js';
import { membersOf } from '../../models/spec.js';
import { modelFiles } from '../../nn/pretrained/model-files.js';
import { releasing } from '../../nn/program.js';
import type { ModelSize } from '../spec.js';

/** What a model made of rows that it did not train on. */
export interface HeldLogits {
  logits: Logits;
  rows: BlobId;
}

/** Rows that `train` has too do not count. */
export interface HeldOut {
  held: HeldLogits[];
  train?: BlobId;
}

type CalibrationInputs = HeldOut & { task: TaskName; target?: number; offTopic?: HeldLogits };

async function loadHeld(blobs: Blobs, { held, train }: HeldOut): Promise<Held[]> {
  const trained = await loadList<Example>(blobs, train);
  return pMap(held, async (each) => {
    const rows = await blobs.getJson<Example[]>(each.rows);
    const seen = seenInTrain(trained, rows);
    return heldFor({ outputs: await loadLogits(blobs, each.logits), rows }, (i) => !seen[i]);
  });
}

async function loadCalibrating(
  blobs: Blobs,
  { task, target, offTopic, ...heldOut }: CalibrationInputs,
): Promise<Calibrating> {
  const strays = offTopic && (await loadHeld(blobs, { held: [offTopic] }));
  return { task, target, held: await loadHeld(blobs, heldOut), offTopic: strays?.[0] };
}

export async function calibrate(inputs: CalibrationInputs, { blobs }: StepContext) {
  return { fitted: await blobs.putJson(fitCalibration(await loadCalibrating(blobs, inputs))) };
}

export async function measureTrust(
  inputs: CalibrationInputs & { fitted: BlobId; test?: HeldOut },
  { blobs }: StepContext,
) {
  const { task, target, test, offTopic } = inputs;
  const { calibration, ...facts } = await blobs.getJson<Fitted>(inputs.fitted);
  const crossed = test && !offTopic ? [] : crossFit(await loadCalibrating(blobs, inputs));
  // The off-topic texts always help to set the bar, so test rows cannot stand in for them.
  const parts = test
    ? [
        { model: { task, calibration }, held: await loadHeld(blobs, test) },
        ...crossed.map((part) => ({ ...part, held: [] })),
      ]
    : crossed;
  const measured = (test ?? inputs).held.length > 0 && assess(parts);
  const { threshold } = calibration[TASKS[task].heads[0]]!;
  return { trust: await blobs.putJson({ ...facts, target, threshold, ...measured }) };
}

/** Texts that a speed is measured on, after as many to warm up. */
const TIMED_TEXTS = 64;

/** A packed model's size with its pretrained files, and its speed on this worker. */
export async function measureSize({ model, rows }: { model: BlobId; rows: BlobId }, { blobs, locate }: StepContext) {
  const packed = unpackModel(await blobs.get(model));
  const own = await blobs.getJson<Example[]>(rows);
  const texts = range(TIMED_TEXTS).map((i) => own[Math.floor((i * own.length) / TIMED_TEXTS)]);
  const sizes = packed.saved.map(({ length }) => length);
  const networks = membersOf(packed.model).filter(({ name }) => !MODELS[name].script);
  for (const encoder of networks.flatMap((member) => member.encoder ?? [])) {
    const folder = await locate(encoder, 'encoder');
    sizes.push(...modelFiles(folder, 'encoder', encoder).map((file) => statSync(join(folder, file)).size));
  }
  return releasing(await openModel({ ...packed, locate }), async (loaded) => {
    await loaded.infer(texts);
    const start = performance.now();
    await loaded.infer(texts.toReversed());
    const textsPerSecond = (1_000 * texts.length) / (performance.now() - start);
    return { size: await blobs.putJson({ megabytes: sum(sizes) / 1e6, textsPerSecond } satisfies ModelSize) };
  });
}
