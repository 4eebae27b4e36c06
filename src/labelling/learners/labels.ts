// Any number of labels for a text, by a logistic regression for each.
import { argmax, clamp, groupBy, sum } from '../../base/collections.js';
import { labelsIn } from '../../data/example.js';
import { sigmoid } from '../../inference/decoders.js';
import { fitLinear } from '../../models/embedding/embedding.js';
import { binaryTargets } from '../../models/heads/labels.js';
import { binaryCrossEntropy } from '../../nn/ops.js';
import { matrixOf, vectorsOf, type Taught } from '../encoded.js';
import { chanceOfSlip, CHOICES, ranking, type Audit, type Learner } from './learner.js';
import { crossValidated, mapLogits } from './linear.js';

/** Where few labels apply to any row, a model says no too readily. So a yes counts for up to this many. */
const MOST_POSITIVE_WEIGHT = 5;
/** The share of rows that is expected to lack a label, and to have one too many, before any is looked at. */
const SLIPS = { lacking: 0.01, extra: 0.05 };
/** Fewer rows of a label than this cannot show that another should not have it. */
const LEAST_ROWS = 3;

async function fitSets(rows: readonly Taught[]) {
  const labels = labelsIn(rows);
  const { positives, negatives } = binaryTargets(rows, labels);
  const weight = clamp(Math.sqrt(sum(negatives.data) / sum(positives.data)), 1, MOST_POSITIVE_WEIGHT);
  positives.data.forEach((share, i) => (positives.data[i] = weight * share));
  const linear = await fitLinear(matrixOf(vectorsOf(rows)), labels.length, rows.length, (logits) =>
    binaryCrossEntropy(logits, logits.graph.constant(positives), logits.graph.constant(negatives)),
  );
  // Until some row has no label, a text is taken to have at least one.
  const least = rows.every((row) => row.labels!.length > 0) ? 1 : 0;
  const givenBy = (logits: Float32Array) =>
    ranking(logits).flatMap((k, place) => (logits[k] > 0 || place < least ? labels[k] : []));
  return { labels, linear, givenBy };
}

async function auditHeld(others: Taught[], held: Taught[]): Promise<Audit[]> {
  if (labelsIn(others).length === 0) return held.map(({ labels }) => ({ predicted: { labels }, score: 0 }));
  const { labels, linear, givenBy } = await fitSets(others);
  const uses = groupBy(
    others.flatMap((row) => row.labels!),
    String,
  );
  return mapLogits(vectorsOf(held), linear, (logits, i) => {
    const own = held[i].labels!;
    const scores = labels.map((label, k) => {
      if (!own.includes(label)) return chanceOfSlip(sigmoid(-logits[k]), SLIPS.lacking);
      return uses.get(label)!.length < LEAST_ROWS ? 0 : chanceOfSlip(sigmoid(logits[k]), SLIPS.extra / labels.length);
    });
    const worst = argmax(scores);
    const label = labels[worst];
    const mended = own.includes(label) ? own.filter((other) => other !== label) : [...own, label];
    return { predicted: { labels: givenBy(logits) }, score: scores[worst], suggested: { labels: mended } };
  });
}

export const labelsLearner: Learner = {
  readsWords: false,
  async fit(rows) {
    const { labels, linear, givenBy } = await fitSets(rows);
    return {
      // It rises with the number of labels that it expects to get wrong.
      doubt: (texts) =>
        mapLogits(vectorsOf(texts), linear, (logits) =>
          Math.tanh(sum(logits.map((logit) => sigmoid(-Math.abs(logit)))) / Math.sqrt(labels.length)),
        ),
      guess: (texts) =>
        mapLogits(vectorsOf(texts), linear, (logits) => {
          const given = givenBy(logits);
          const likeliest = ranking(logits).slice(0, given.length + CHOICES);
          return { labels: given, choices: likeliest.map((k) => labels[k]) };
        }),
    };
  },
  audit: (rows, names) => crossValidated(rows, (others, held) => auditHeld([...others, ...names], held)),
};
