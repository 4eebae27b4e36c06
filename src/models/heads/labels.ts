// Any number of labels for a text, each by a sigmoid of its own. A label is given where its logit is over 0.
import type { Example } from '../../data/example.js';
import { givenOf, ranked, sigmoid } from '../../inference/decoders.js';
import { add, binaryCrossEntropy } from '../../nn/ops.js';
import { rowOf, zeros } from '../../nn/values.js';
import { summaryOf } from '../network.js';
import type { Head } from './head.js';
import { SOFT_WEIGHT } from './label.js';

/** Few labels apply to any row, so with few rows a model says no too readily. A teacher's answers allow for that already. */
const POSITIVE_WEIGHT = 3;
/** A soft label leaves out less likely labels. */
const LEAST_SHARE = 0.005;
/** A teacher is unsure of a text whose likeliest label is less likely than this. */
const LEAST_CONFIDENCE = 0.7;

/** `[rows, labels]`: how much each row counts for each label, and against it. */
export function binaryTargets(rows: readonly Example[], labels: readonly string[]) {
  const positives = zeros([rows.length, labels.length]);
  const negatives = zeros([rows.length, labels.length]);
  rows.forEach(({ labels: own, soft, weight = 1 }, i) => {
    const shares = new Map(soft ?? own!.map((label) => [label, 1]));
    labels.forEach((label, k) => {
      const share = shares.get(label) ?? 0;
      rowOf(positives, i)[k] = weight * share * (soft ? 1 : POSITIVE_WEIGHT);
      rowOf(negatives, i)[k] = weight * (1 - share);
    });
  });
  return { positives, negatives };
}

export const labelsHead: Head = {
  teach: ({ labels, scores }, texts) =>
    texts.map((_, i) => {
      const all = ranked(labels, scores.logits!, i);
      const shares = all.map(({ label, logit }): [string, number] => [label, Number(sigmoid(logit).toPrecision(3))]);
      return {
        labels: givenOf(all),
        score: shares[0][1],
        weight: SOFT_WEIGHT,
        soft: shares.filter(([, share]) => share >= LEAST_SHARE),
      };
    }),

  doubts: ({ score }) => score! < LEAST_CONFIDENCE,

  loss(network, _, states, building) {
    const targets = (name: string) => building.graph.input(name, 'float32', ['segments', network.labels.length]);
    const positives = targets('positives');
    const negatives = targets('negatives');
    const views = network.logits!(summaryOf(network, states, building), building);
    return views.map((logits) => binaryCrossEntropy(logits, positives, negatives)).reduce(add);
  },

  feeds({ labels }, _, { items, softBatches }) {
    // A step's soft batches together count as much as its plain one.
    const emphasis = softBatches ? 1 / SOFT_WEIGHT / softBatches : 1;
    const rows = items.map(({ row }) => ({ ...row, weight: (emphasis * (row.weight ?? 1)) / items.length }));
    return binaryTargets(rows, labels);
  },
};
