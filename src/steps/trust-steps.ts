// The steps that fit a handed-over model's calibration, and then measure it.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Reading } from '../augmenters/entry.js';
import { loadList, loadReading, type Blobs } from '../augmenters/stored-rows.js';
import { range, sum } from '../base/collections.js';
import type { Example } from '../data/example.js';
import { seenInTrain } from '../data/splits.js';
import { closenessFor, countDisputed, thresholdFor } from '../evaluation/answering.js';
import { assess as assessOn, type Held } from '../models/answers.js';
import type { Calibration } from '../models/calibration.js';
import { HEADS } from '../models/heads/index.js';
import { MODELS } from '../models/index.js';
import { blendOf, loadMembers } from '../models/load.js';
import { outputsFor } from '../models/model.js';
import { unpackModel } from '../models/packed-model.js';
import { Pretrained } from '../models/pretrained.js';
import { modelFiles } from '../nn/pretrained/model-files.js';
import { releasing } from '../nn/program.js';
import type { TaskName } from '../spec/names.js';
import { membersOf, type BlobId } from '../spec/run-spec.js';
import type { StepContext } from '../spec/step.js';
import { TASKS } from '../tasks/index.js';
import type { Weight } from '../spec/run-spec.js';

/** What a model made of rows that it did not train on. */
export interface HeldReading {
  reading: Reading;
  rows: BlobId;
}

export interface Fitted {
  calibration: Calibration;
  /** The held-out rows that it was fitted on. */
  rows: number;
  /** If those could not show that the target is reached: about how many more would. */
  moreRows?: number;
  /** How many of them it was sure of another answer for, if any. */
  disputed?: number;
}

/** Without the rows that `train` has too. */
async function loadHeld(blobs: Blobs, held: HeldReading, train?: BlobId): Promise<Held> {
  const rows = await blobs.getJson<Example[]>(held.rows);
  const seen = seenInTrain(await loadList<Example>(blobs, train), rows);
  const outputs = outputsFor(await loadReading(blobs, held.reading), rows, (i) => !seen[i]);
  return { outputs, rows: rows.filter((_, i) => !seen[i]) };
}

const closenessIn = (parts: Held[]) => parts.flatMap(({ outputs }) => [...(outputs.scores.closeness?.data ?? [])]);

export async function calibrate(
  {
    task,
    target,
    ...inputs
  }: { task: TaskName; train?: BlobId; held: HeldReading[]; target?: number; offTopic?: HeldReading },
  { blobs }: StepContext,
) {
  const held = await Promise.all(inputs.held.map((each) => loadHeld(blobs, each, inputs.train)));
  const fitted: Fitted = { calibration: { target }, rows: sum(held.map(({ rows }) => rows.length)) };
  for (const name of TASKS[task].heads) {
    const head = HEADS[name];
    const scaling = (fitted.calibration[name] = head.calibrate(held));
    const byRow = held.flatMap(({ outputs, rows }) =>
      head.decode(outputs, rows, scaling).map((prediction, i) => head.judge(rows[i], prediction)),
    );
    fitted.disputed ||= countDisputed(byRow) || undefined;
    if (target === undefined) continue;
    const answers = byRow.flat();
    const { threshold, lacking } = thresholdFor(answers, target);
    scaling.threshold = threshold;
    if (lacking) fitted.moreRows ??= Math.ceil((lacking * (fitted.rows + 1)) / (answers.length + 1));
  }
  if (target !== undefined) {
    const offTopic = inputs.offTopic ? [await loadHeld(blobs, inputs.offTopic)] : [];
    fitted.calibration.closeness = closenessFor(closenessIn(held), closenessIn(offTopic), target);
  }
  return { fitted: await blobs.putJson(fitted) };
}

export async function assess(
  inputs: { task: TaskName; train?: BlobId; fitted: BlobId; scored: HeldReading[]; offTopic?: HeldReading },
  { blobs }: StepContext,
) {
  const { calibration, ...facts } = await blobs.getJson<Fitted>(inputs.fitted);
  const scored = await Promise.all(inputs.scored.map((each) => loadHeld(blobs, each, inputs.train)));
  const offTopic = inputs.offTopic && (await loadHeld(blobs, inputs.offTopic));
  const measured = scored.length > 0 && assessOn({ task: inputs.task, calibration }, scored, offTopic);
  const { threshold } = calibration[TASKS[inputs.task].heads[0]]!;
  return { trust: await blobs.putJson({ ...facts, target: calibration.target, threshold, ...measured }) };
}

/** Texts that a speed is measured on, after as many to warm up. */
const TIMED_TEXTS = 64;

/** A packed model's size with its pretrained files, and its speed on this worker. */
export async function weigh({ model, rows }: { model: BlobId; rows: BlobId }, { blobs, locate }: StepContext) {
  const packed = unpackModel(await blobs.get(model));
  const own = await blobs.getJson<Example[]>(rows);
  const texts = range(TIMED_TEXTS).map((i) => own[Math.floor((i * own.length) / TIMED_TEXTS)]);
  const pretrained = new Pretrained(locate);
  const members = await loadMembers(packed.model, packed.saved, pretrained);
  const sizes = packed.saved.map(({ length }) => length);
  const networks = membersOf(packed.model).filter(({ name }) => !MODELS[name].script);
  for (const encoder of networks.flatMap((member) => member.encoder ?? [])) {
    const folder = await locate(encoder, 'encoder');
    sizes.push(...modelFiles(folder, 'encoder', encoder).map((file) => statSync(join(folder, file)).size));
  }
  return releasing(blendOf(packed.model, members), async (loaded) => {
    await loaded.read(texts);
    const start = performance.now();
    await loaded.read(texts.toReversed());
    const textsPerSecond = (1_000 * texts.length) / (performance.now() - start);
    return { weighed: await blobs.putJson({ megabytes: sum(sizes) / 1e6, textsPerSecond } satisfies Weight) };
  });
}
