// Any number of labels for a text, by a logistic regression for each.
import { clamp, sum } from '../../base/collections.js';
import { labelsIn } from '../../data/example.js';
import { sigmoid } from '../../inference/decoders.js';
import { fitLinear } from '../../models/embedding/embedding.js';
import { binaryTargets } from '../../models/heads/labels.js';
import { binaryCrossEntropy } from '../../nn/ops.js';
import { featuresIn, type Taught } from '../encoded.js';
import { auditLabelSets } from './labels-audit.js';
import { CHOICES, ranking, type Learner } from './learner.js';
import { fitCentred, mapLogits, QUICK_STEPS } from './linear.js';

/** Where few labels apply to any row, a model says no too readily. So a yes counts for up to this many. */
const MOST_POSITIVE_WEIGHT = 5;

async function fitSets(rows: readonly Taught[]) {
  const labels = labelsIn(rows);
  const { positives, negatives } = binaryTargets(rows, labels);
  const weight = clamp(Math.sqrt(sum(negatives.data) / sum(positives.data)), 1, MOST_POSITIVE_WEIGHT);
  positives.data.forEach((share, i) => (positives.data[i] = weight * share));
  const linear = await fitCentred(featuresIn(rows), (matrix) =>
    fitLinear(
      matrix,
      labels.length,
      rows.length,
      (logits) => binaryCrossEntropy(logits, logits.graph.constant(positives), logits.graph.constant(negatives)),
      QUICK_STEPS,
    ),
  );
  // Until some row has no label, a text is taken to have at least one.
  const least = rows.every((row) => row.labels!.length > 0) ? 1 : 0;
  const givenBy = (logits: Float32Array) =>
    ranking(logits).flatMap((k, place) => (logits[k] > 0 || place < least ? labels[k] : []));
  return { labels, linear, givenBy };
}

export const labelsLearner: Learner = {
  readsWords: false,
  async fit(rows) {
    const { labels, linear, givenBy } = await fitSets(rows);
    return {
      // It rises with the number of labels that it expects to get wrong.
      doubt: (texts) =>
        mapLogits(featuresIn(texts), linear, (logits) =>
          Math.tanh(sum(logits.map((logit) => sigmoid(-Math.abs(logit)))) / Math.sqrt(labels.length)),
        ),
      guess: (texts) =>
        mapLogits(featuresIn(texts), linear, (logits) => {
          const given = givenBy(logits);
          const likeliest = ranking(logits).slice(0, given.length + CHOICES);
          return { labels: given, choices: likeliest.map((k) => labels[k]) };
        }),
    };
  },
  audit: auditLabelSets,
};
