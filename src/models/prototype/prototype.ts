// A sentence encoder fine-tuned under a cosine head that starts at the class means.
import { clamp } from '../../base/collections.js';
import { isReal, labelsIn, USER, type Example } from '../../data/example.js';
import type { Floats, Tensors } from '../../nn/values.js';
import { addAnchors, classMeans } from '../centroids.js';
import { embedRows } from '../embedding/embedding.js';
import { softTargets } from '../heads/label.js';
import { linearNetwork, loadLinear, saveLinear } from '../heads/linear.js';
import type { ModelCode } from '../model.js';
import { trainNetwork, type Recipe } from '../train-network.js';
import { catchAllFloors } from './catch-all.js';
import { DURATION } from './entry.js';
import { rateFactor, trainingScale } from './pace.js';

/** Logits are this times the cosine. */
export const SCALE = 20;
/** Wider encoders get a lower rate, in proportion. */
const RATE_WIDTH = 384;
/**
 * A few rows teach the encoder more accidents than facts. So with fewer than `rows`, only a share of the change to it
 * is kept, and at least `least` (Wortsman et al. 2022).
 */
const KEPT_CHANGE = { rows: 64, least: 0.4 };

/** Trained scores are too sure among a few classes, and too unsure among many. Calibration starts from this. */
const scaleFactor = (classes: number) => 0.2 + 0.3 * Math.log(classes);

const RECIPE: Recipe = {
  name: 'prototype',
  ...DURATION,
  briefShare: 0.5,
  softBatches: 2,
  rate: 1e-3,
  headRate: 1e-3,
};

/** The head before training: each class's mean direction. With `byToken`, its nearest token scores too. */
export function startingHead(rows: readonly Example[], vectors: Floats, labels: string[], byToken: boolean): Tensors {
  const means = classMeans(vectors, softTargets(rows, labels));
  const floors = catchAllFloors(rows, vectors, labels);
  return new Map(
    Object.entries({
      'head.weight': means,
      ...(byToken && { 'head.tokens': structuredClone(means) }),
      ...(floors && { 'head.floors': floors }),
    }),
  );
}

function keepShareOfChange(parameters: Tensors, share: number): void {
  for (const [name, { data, shape }] of parameters)
    if (name.endsWith('lora_up')) parameters.set(name, { data: data.map((value) => share * value), shape });
}

export const prototype: ModelCode = {
  async train(spec, data, pretrained, job) {
    const encoder = await pretrained.transformer(spec);
    const labels = labelsIn(data.rows);
    const all = data.rows.concat(data.added(0));
    // Generated texts would pull the classes away from where real ones lie.
    const placing = all.filter((row) => !row.soft || isReal(row));
    const vectors = await embedRows(placing, encoder);

    const head = { labels, scale: trainingScale(labels.length, vectors), cosine: true };
    // Names alone are too unlike real texts to train on.
    const teaching = all.filter(({ origin }) => origin !== 'label-names').length;
    // The score of the nearest token needs training, and a dense layer puts the classes in another space than the tokens.
    const parameters = startingHead(placing, vectors, labels, teaching > 0 && !encoder.projection);
    const network = linearNetwork(encoder, head, parameters);
    if (teaching > 0) {
      const rate = RECIPE.rate * rateFactor(data.rows, vectors) * Math.min(1, RATE_WIDTH / encoder.width);
      await trainNetwork(network, { ...RECIPE, rate }, data, job);
      keepShareOfChange(parameters, clamp(teaching / KEPT_CHANGE.rows, KEPT_CHANGE.least, 1));
    }
    await addAnchors(network, data.rows.some(({ origin }) => origin === USER) ? data.rows : placing);
    return saveLinear({ ...head, scale: SCALE * scaleFactor(labels.length) }, parameters);
  },
  load: loadLinear,
};
