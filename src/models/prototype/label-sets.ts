// `prototype` for several labels on a row. A label is often told by a word or two, so its nearest token matters as much
// as the whole text. The mean of its rows is mostly their other labels, so its vector starts near its name.
import { range } from '../../base/collections.js';
import { labelsIn, type Example } from '../../data/example.js';
import { addTo, centred, dot, filled, floats, meanOfRows, toUnitRows, type Floats } from '../../nn/values.js';
import { addAnchors, centroidOf, directionsOf } from '../centroids.js';
import { embedRows } from '../embedding/embedding.js';
import { linearNetwork, saveLinear } from '../heads/linear.js';
import type { ModelCode } from '../model.js';
import { trainNetwork, type Recipe } from '../train-network.js';

/** Logits are this times the sum of a cosine and a bias. */
const SCALE = 20;
const STARTING_BIAS = -0.35;
/** New texts score lower than those that it was trained on, so every logit is raised by this afterwards. */
const ALLOWANCE = 1.2;
/** How much a label's rows count in its starting vector, beside its name. */
const ROWS_SHARE = 0.5;
/** Some encoders, such as e5, give any two texts a mean cosine over this. The bias suits them once they are centred. */
const CROWDED = 0.6;
/** Wider encoders get a lower rate, in proportion. */
const RATE_WIDTH = 384;

const RECIPE: Recipe = {
  name: 'label sets',
  ...{ batchLength: 320, epochs: 12, leastSteps: 120, mostSteps: 400, softBatches: 1, rate: 1e-3, headRate: 1e-3 },
};

/** `[labels, width]`: the sum of the vectors of each label's rows, at length 1, or 0 if it has none. */
function directions(rows: readonly Example[], vectors: Floats, labels: string[], isKept: (row: Example) => boolean) {
  const membersOf = (label: string) =>
    range(rows.length).filter((i) => isKept(rows[i]) && rows[i].labels!.includes(label));
  return directionsOf(labels.map((label) => centroidOf(vectors, membersOf(label))));
}

export const trainLabelSets: ModelCode['train'] = async (spec, data, pretrained, job) => {
  const encoder = await pretrained.transformer(spec);
  const labels = labelsIn(data.rows);
  const head = { labels, scale: SCALE, cosine: true };
  const all = data.rows.concat(data.added(0));
  const placing = all.filter(({ soft }) => !soft);
  const embedded = await embedRows(placing, encoder);
  const centre = meanOfRows(embedded);
  const isCrowded = dot(centre.data, centre.data) > CROWDED;
  const vectors = centred(embedded, centre);
  const isName = ({ origin }: Example) => origin === 'label-names';
  const start = directions(placing, isCrowded ? vectors : embedded, labels, isName);
  const ofRows = directions(placing, vectors, labels, (row) => !isName(row));
  addTo(start.data, ofRows.data, ROWS_SHARE);
  const bias = () => filled([labels.length], () => STARTING_BIAS);
  const parameters = new Map([
    ['head.weight', toUnitRows(start)],
    ['head.bias', bias()],
  ]);
  if (isCrowded) parameters.set('head.centre', centre);
  // A dense layer puts the labels in another space than the tokens.
  if (!encoder.projection) parameters.set('head.tokens', structuredClone(start)).set('head.tokenBias', bias());
  const network = linearNetwork(encoder, head, parameters);

  // Names alone are too unlike real texts to train on.
  if (!all.every(isName)) {
    const rate = RECIPE.rate * Math.min(1, RATE_WIDTH / encoder.width);
    await trainNetwork(network, { ...RECIPE, rate }, data, job);
    for (const name of ['head.bias', 'head.tokenBias']) {
      const trained = parameters.get(name);
      if (trained) parameters.set(name, floats(trained.data.map((value) => value + ALLOWANCE / SCALE)));
    }
  }
  await addAnchors(network, placing);
  return saveLinear(head, parameters);
};
