// The steps that fit a final model's calibration, and then measure it.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import type { Logits } from '../../augmenters/entry.js';
import { loadList, loadLogits, loadShards, type Blobs } from '../../augmenters/stored-rows.js';
import { range, sum } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import type { StepContext } from '../../base/step.js';
import { POOL, type Example } from '../../data/example.js';
import { seenInTrain } from '../../data/splits.js';
import { TASKS } from '../../data/tasks/index.js';
import type { Held } from '../../evaluation/calibration.js';
import {
  assess,
  crossFit,
  fitCalibration,
  heldFor,
  type Calibrating,
  type Fitted,
  type Unseen,
} from '../../evaluation/trust.js';
import { fineAnchors } from '../../models/centroids.js';
import { MODELS } from '../../models/index.js';
import { openModel } from '../../models/load.js';
import { unpackModel } from '../../models/packed-model.js';
import { membersOf } from '../../models/spec.js';
import { modelFiles } from '../../nn/pretrained/model-files.js';
import { releasing } from '../../nn/program.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import type { ModelSize } from '../spec.js';
import { loadMember, type Member } from './model-steps.js';

/** What a model made of rows that it did not train on. */
export interface HeldLogits {
  logits: Logits;
  rows: BlobId;
}

/** Rows that the model learnt from too do not count. */
export interface HeldOut {
  held: HeldLogits[];
  train?: BlobId;
  outOfScope?: HeldLogits;
}

type CalibrationInputs = HeldOut &
  Pick<Calibrating, 'task' | 'target' | 'assumed'> & {
    traffic?: HeldLogits;
    /** The off-topic texts, under a model that did not learn the even ones, and one that did not learn the odd ones. */
    offTopic?: HeldLogits[];
    /** The rows and the near misses that it learnt from, none of which is out of scope in a score. */
    taught?: BlobId[];
  };

async function loadUnseen(blobs: Blobs, all: (HeldLogits | undefined)[], taught: BlobId[] = []): Promise<Held[]> {
  const trained = await loadShards<Example>(blobs, taught);
  return pMap(
    all.filter((each) => each !== undefined),
    async (each) => {
      const rows = await blobs.getJson<Example[]>(each.rows);
      const seen = seenInTrain(trained, rows);
      return heldFor({ outputs: await loadLogits(blobs, each.logits), rows }, (i) => !seen[i]);
    },
  );
}

export const loadHeld = (blobs: Blobs, { held, train }: HeldOut) => loadUnseen(blobs, held, train ? [train] : []);

async function loadSample(blobs: Blobs, sample: HeldOut, taught?: BlobId[]): Promise<Unseen> {
  return {
    held: await loadHeld(blobs, sample),
    outOfScope: await loadUnseen(blobs, [sample.outOfScope], taught),
  };
}

async function loadCalibrating(blobs: Blobs, inputs: CalibrationInputs): Promise<Calibrating> {
  const { task, target, assumed, traffic, offTopic = [], taught } = inputs;
  const halves = await loadUnseen(blobs, offTopic);
  return {
    ...{ task, target, assumed },
    ...(await loadSample(blobs, inputs, taught)),
    traffic: await loadUnseen(blobs, [traffic]),
    offTopic: halves.map((all, half) => heldFor(all, (i) => i % 2 === half)),
  };
}

export async function calibrate(inputs: CalibrationInputs, { blobs }: StepContext) {
  return { fitted: await blobs.putJson(fitCalibration(await loadCalibrating(blobs, inputs))) };
}

export async function measureTrust(
  inputs: CalibrationInputs & { fitted: BlobId; test?: HeldOut },
  { blobs }: StepContext,
) {
  const { task, target, test, offTopic, taught } = inputs;
  const { calibration, ...facts } = await blobs.getJson<Fitted>(inputs.fitted);
  const crossed = test && !offTopic ? [] : crossFit(await loadCalibrating(blobs, inputs));
  // The off-topic texts help to set the bar, so they are measured as if there were no test rows.
  const parts = test
    ? [
        { model: { task, calibration }, ...(await loadSample(blobs, test, taught)) },
        ...crossed.map((part) => ({ ...part, held: [], outOfScope: [] })),
      ]
    : crossed;
  const measured = (test ?? inputs).held.length > 0 && assess(parts);
  const { threshold } = calibration[TASKS[task].heads[0]]!;
  return { trust: await blobs.putJson({ ...facts, target, threshold, ...measured }) };
}

export interface Anchors {
  rows: BlobId[];
  /** They should get no answer. */
  offTopic?: true;
  /** More rows, less the even or the odd ones. */
  halved?: { rows: BlobId; half: number };
}

/** The member, knowing where some rows lie. One that has no anchors stays as it is. */
export async function placeAnchors(inputs: Member & Anchors & { saved: BlobId }, context: StepContext) {
  const { blobs } = context;
  const { saved, halved } = inputs;
  const half = (await loadList<Example>(blobs, halved?.rows)).filter((_, i) => i % 2 !== halved!.half);
  // A teacher has labelled every unlabelled text, whether it was in scope or not.
  const rows = [...half, ...(await loadShards<Example>(blobs, inputs.rows))].filter(({ origin }) => origin !== POOL);
  const model = await loadMember(inputs, context);
  if (rows.length === 0 || !model.network?.parameters.has('head.anchors')) return { saved };
  const { tensors, info } = loadTensors(await blobs.get(saved));
  tensors.set(inputs.offTopic ? 'head.offTopic' : 'head.anchors', await fineAnchors(model, rows));
  return { saved: await blobs.put(saveTensors(tensors, info)) };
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
