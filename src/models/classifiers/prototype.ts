// A sentence encoder fine-tuned under a cosine head that starts at the class means.
import type { Job } from '../../base/job.js';
import type { Labelled } from '../../data/example.js';
import type { Graph } from '../../nn/graph.js';
import { unitRows } from '../../nn/ops.js';
import { addTo, rowOf, toUnitRows, zeros, type Tensors } from '../../nn/values.js';
import type { SentenceEncoder } from '../sentence-encoder.js';
import { catchAllFloors } from './catch-all.js';
import { labelsIn, type Trained } from './classifier.js';
import { encoderClassifier } from './encoder-classifier.js';
import { fineTuneEncoder } from './fine-tuned.js';
import { embedRows } from './linear-head.js';
import type { Schedule } from './schedule.js';

/** Logits are this times the cosine. */
const SCALE = 20;
const RATE = 1e-3;
/** Wider encoders get a lower rate, in proportion. */
const RATE_WIDTH = 384;

export const PROTOTYPE_SCHEDULE: Schedule = {
  name: 'prototype',
  batchLength: 320,
  epochs: 4,
  leastSteps: 60,
  mostSteps: 200,
  softBatches: 2,
};

export async function trainPrototype(
  rows: readonly Labelled[],
  encoder: SentenceEncoder,
  seed: number,
  job: Job,
): Promise<Trained> {
  const labels = labelsIn(rows);
  const { width } = encoder.bert;
  const certain = rows.filter(({ soft }) => !soft);
  const vectors = await embedRows(certain, encoder);
  const centres = zeros([labels.length, width]);
  certain.forEach(({ label, weight = 1 }, i) => {
    const weighted = rowOf(vectors, i).map((value) => weight * value);
    addTo(rowOf(centres, labels.indexOf(label)), weighted);
  });
  const floors = catchAllFloors(certain, vectors, labels);

  const parameters: Tensors = new Map([['head.weight', toUnitRows(centres)]]);
  const head = (g: Graph) => ({
    weight: unitRows(g.parameter('head.weight', centres.shape)),
    floors: floors && g.constant(floors),
    scale: SCALE,
  });
  const rate = RATE * Math.min(1, RATE_WIDTH / width);
  await fineTuneEncoder(
    rows,
    encoder,
    seed,
    { schedule: PROTOTYPE_SCHEDULE, parameters, head, rate, headRate: RATE },
    job,
  );
  toUnitRows(centres);
  if (floors) parameters.set('head.floors', floors);
  return encoderClassifier({ labels, scale: SCALE }, parameters, encoder);
}
