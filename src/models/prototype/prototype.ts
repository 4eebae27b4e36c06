// A sentence encoder fine-tuned under a cosine head that starts at the class means.
import { labelsIn } from '../../data/example.js';
import { addTo, rowOf, toUnitRows, zeros } from '../../nn/values.js';
import { embedRows } from '../embedding/embedding.js';
import { linearNetwork, loadLinear, saveLinear } from '../heads/linear.js';
import type { ModelCode } from '../model.js';
import { trainNetwork, type Recipe } from '../train-network.js';
import { catchAllFloors } from './catch-all.js';

/** Logits are this times the cosine. */
const SCALE = 20;
/** Wider encoders get a lower rate, in proportion. */
const RATE_WIDTH = 384;

export const RECIPE: Recipe = {
  name: 'prototype',
  ...{ batchLength: 320, epochs: 4, leastSteps: 60, mostSteps: 200, softBatches: 2, rate: 1e-3, headRate: 1e-3 },
};

export const prototype: ModelCode = {
  async train(spec, data, pretrained, job) {
    const encoder = await pretrained.transformer(spec);
    const labels = labelsIn(data.rows);
    const certain = data.rows.concat(data.added(0)).filter(({ soft }) => !soft);
    const vectors = await embedRows(certain, encoder);
    const centres = zeros([labels.length, encoder.width]);
    certain.forEach(({ label, weight = 1 }, i) => {
      const weighted = rowOf(vectors, i).map((value) => weight * value);
      addTo(rowOf(centres, labels.indexOf(label!)), weighted);
    });
    const parameters = new Map([['head.weight', toUnitRows(centres)]]);
    const floors = catchAllFloors(certain, vectors, labels);
    if (floors) parameters.set('head.floors', floors);

    const head = { labels, scale: SCALE, cosine: true };
    const rate = RECIPE.rate * Math.min(1, RATE_WIDTH / encoder.width);
    await trainNetwork(linearNetwork(encoder, head, parameters), { ...RECIPE, rate }, data, job);
    return saveLinear(head, parameters);
  },
  load: loadLinear,
};
