// Any number of labels for a text, each by a sigmoid of its own. A label is given where its logit is over 0.
import { groupBy } from '../../base/collections.js';
import type { Example } from '../../data/example.js';
import { binaryCrossEntropy } from '../../nn/binary-cross-entropy.js';
import { add } from '../../nn/ops.js';
import { rowOf, zeros, type Floats } from '../../nn/values.js';
import { fitScaling, sigmoid, type Scaling } from '../calibration.js';
import { summaryOf } from '../network.js';
import type { Head } from './head.js';
import { SOFT_WEIGHT } from './label.js';

/** Few labels apply to any row, so with few rows a model says no too readily. A teacher's answers allow for that already. */
const POSITIVE_WEIGHT = 3;
/** A soft label leaves out less likely labels. */
const LEAST_SHARE = 0.005;
/** A teacher is unsure of a text whose likeliest label is less likely than this. */
const LEAST_CONFIDENCE = 0.7;
/** Calibration takes logits that are this close for equal, as there is one for every row and label. */
const LOGIT_STEP = 0.05;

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

/** A text's labels with their logits, the likeliest first. */
const ranked = (labels: readonly string[], logits: Floats, text: number) =>
  Array.from(rowOf(logits, text), (logit, k) => ({ label: labels[k], logit })).sort((a, b) => b.logit - a.logit);

const givenOf = (all: ReturnType<typeof ranked>) => all.filter(({ logit }) => logit > 0).map(({ label }) => label);

const probabilityOf = (logit: number, { slope, slopeBelow = slope, intercept = 0 }: Scaling) =>
  sigmoid((logit > 0 ? slope : slopeBelow) * logit + intercept);

export const labelsHead: Head = {
  ofWholeText: true,

  decode: ({ labels, scores }, texts, scaling) =>
    texts.map((_, i) => {
      const all = ranked(labels, scores.logits!, i);
      if (!scaling) return { labels: givenOf(all) };
      const probabilities = all.map(({ label, logit }) => [label, probabilityOf(logit, scaling)] as const);
      return { labels: givenOf(all), probabilities: Object.fromEntries(probabilities) };
    }),

  calibrate(held) {
    const pairs = held.flatMap(({ outputs: { labels, scores }, rows }) =>
      rows.flatMap((row, i) =>
        Array.from(rowOf(scores.logits!, i), (logit, k) => ({
          right: row.labels!.includes(labels[k]),
          step: Math.round(logit / LOGIT_STEP),
        })),
      ),
    );
    const claimsOf = (some: typeof pairs, intercept = 0) =>
      Array.from(
        groupBy(some, ({ right, step }) => 2 * step + Number(right)).values(),
        ({ 0: { right, step }, length: count }) => ({
          right,
          count,
          odds: (slope: number) => slope * step * LOGIT_STEP + intercept,
        }),
      );
    // The labels that are not given are many more, and would decide a scaling that both sides shared.
    const given = pairs.filter(({ step }) => step > 0);
    const others = pairs.filter(({ step }) => step <= 0);
    const scaling = fitScaling(claimsOf(given), { shifted: true });
    return { ...scaling, slopeBelow: fitScaling(claimsOf(others, scaling.intercept)).slope };
  },

  judge: (row, { labels, probabilities }) =>
    labels!.map((label) => ({ probability: probabilities![label], right: row.labels?.includes(label) ?? false })),

  widen(prediction) {
    const { labels, probabilities } = prediction;
    const all = Object.keys(probabilities!).sort((a, b) => probabilities![b] - probabilities![a]);
    return { ...prediction, labels: [...new Set([...labels!, ...all])] };
  },

  withhold: (prediction, threshold) => ({
    ...prediction,
    labels: prediction.labels!.filter((label) => prediction.probabilities![label] >= threshold),
  }),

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
