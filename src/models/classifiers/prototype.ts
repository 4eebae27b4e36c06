// A sentence encoder fine-tuned, through LoRA adapters, under a cosine head that starts at the class means.
import { sum } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import { USER, type Labelled } from '../../data/example.js';
import { Graph } from '../../nn/graph.js';
import { loraLayers } from '../../nn/layers.js';
import { linear, multiply, softCrossEntropy, unitRows } from '../../nn/ops.js';
import { batchesOf } from '../../nn/packing.js';
import { releasing } from '../../nn/program.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import { train } from '../../nn/train.js';
import { addTo, rowOf, toUnitRows, zeros, type Tensors } from '../../nn/values.js';
import { pooled, type SentenceEncoder } from '../sentence-encoder.js';
import { labelsIn, softmaxRows, type Trained } from './classifier.js';
import { embedRows, headScores, softTargets } from './linear-head.js';

/** Logits are this times the cosine. */
const SCALE = 20;
const RANK = 16;
const RATE = 1e-3;
const BATCH_TOKENS = 320;
/** A long text trains on one window of this length in each epoch. */
const WINDOW_TOKENS = 64;
/** Passes' worth of steps over the user's rows, kept between the least and the most. */
const STEPS = { epochs: 4, least: 60, most: 200 };
const CENTRES = 'centres';

function prototype(labels: string[], parameters: Tensors, encoder: SentenceEncoder): Trained {
  return {
    labels,
    async probabilities(texts, progress) {
      const vectors = await releasing(await encoder.adapted(parameters), (tuned) => tuned.embed(texts, progress));
      return softmaxRows(headScores(vectors, parameters.get(CENTRES)!), SCALE);
    },
    save: () => saveTensors(parameters, labels),
  };
}

export async function trainPrototype(
  rows: readonly Labelled[],
  encoder: SentenceEncoder,
  seed: number,
  job: Job,
): Promise<Trained> {
  const { bert } = encoder;
  const labels = labelsIn(rows);
  const vectors = await embedRows(rows, encoder);
  const centres = zeros([labels.length, bert.width]);
  rows.forEach(({ label, weight = 1 }, i) => {
    addTo(
      rowOf(centres, labels.indexOf(label)),
      rowOf(vectors, i).map((value) => weight * value),
    );
  });

  const items = rows.map((row) => ({ row, windows: encoder.windowsOf(row.text, WINDOW_TOKENS) }));
  const ownTokens = sum(items.map(({ row, windows }) => (row.origin === USER ? windows[0].length : 0)));
  const steps = Math.min(Math.max(Math.ceil((STEPS.epochs * ownTokens) / BATCH_TOKENS), STEPS.least), STEPS.most);
  let batches: { row: Labelled; ids: number[] }[][] = [];
  for (let epoch = 0; batches.length < steps; epoch++) {
    const random = new Random(seed, 'prototype epoch', epoch);
    const drawn = random.shuffled(items).map(({ row, windows }) => ({ row, ids: random.pick(windows) }));
    batches = batches.concat(batchesOf(drawn, ({ ids }) => ids.length, BATCH_TOKENS));
  }

  const g = new Graph();
  const parameters: Tensors = new Map([[CENTRES, toUnitRows(centres)]]);
  const layers = loraLayers(g, bert.weights, { rank: RANK, random: new Random(seed, 'prototype'), parameters });
  const cosines = linear(
    unitRows(pooled(bert, g, layers)),
    unitRows(g.parameter(CENTRES, centres.shape)),
    undefined,
    true,
  );
  const loss = softCrossEntropy(
    multiply(cosines, g.scalar(SCALE)),
    g.input('targets', 'float32', ['windows', labels.length]),
  );
  const batch = (step: number) => {
    const { data, shape } = softTargets(
      batches[step].map(({ row }) => row),
      labels,
    );
    const targets = { data: data.map((share) => share / shape[0]), shape };
    return { ...encoder.feeds(batches[step].map(({ ids }) => ids)), targets };
  };
  await train({ loss, parameters, steps, batch, rate: () => RATE, warmUp: 0.1, weightDecay: 0.01, clipNorm: 1 }, job);
  toUnitRows(centres);
  return prototype(labels, parameters, encoder);
}

export function loadPrototype(saved: Uint8Array, encoder: SentenceEncoder): Trained {
  const { tensors, info } = loadTensors<string[]>(saved);
  return prototype(info, tensors, encoder);
}
