// One label for a text, by a softmax.
import { argmax, sum } from '../../base/collections.js';
import { isReal, type Example } from '../../data/example.js';
import { add, multiply, softCrossEntropy } from '../../nn/ops.js';
import { floats, rowOf, zeros, type Floats } from '../../nn/values.js';
import { fitScaling } from '../calibration.js';
import { summaryOf } from '../network.js';
import type { Head } from './head.js';

/**
 * Soft labels are learnt with both sides flattened by this (Hinton et al. 2015), since much of what a teacher knows is
 * in how it ranks the unlikely classes.
 */
const TEMPERATURE = 3;
/** What makes up for their low weight. Their gradients also shrink with the square of the temperature. */
const SOFT_EMPHASIS = 5;

/** How much a row that a teacher labelled counts, beside one of the user's. */
export const SOFT_WEIGHT = 0.2;
/** A soft label leaves out the least likely classes past this many. */
const SOFT_CLASSES = 150;

/** How far a teacher's confidence must be on the way from chance to certainty. */
const LEAST_CONFIDENCE = 0.25;

/** Each row of logits as probabilities. */
export function softmaxRows({ data, shape }: Floats, slope = 1): Floats {
  const shares = { data: data.map((logit) => slope * logit), shape };
  for (let i = 0; i < shape[0]; i++) {
    const row = rowOf(shares, i);
    const top = row[argmax(row)];
    let total = 0;
    for (let k = 0; k < row.length; k++) total += row[k] = Math.exp(row[k] - top);
    for (let k = 0; k < row.length; k++) row[k] /= total;
  }
  return shares;
}

/** Each row's weight spread over the labels, `[rows, labels]`: by its soft label if it has one. */
export function softTargets(rows: readonly Example[], labels: readonly string[]): Floats {
  const positions = new Map(labels.map((label, k) => [label, k]));
  const targets = zeros([rows.length, labels.length]);
  rows.forEach(({ label, weight = 1, soft = [[label!, 1]] }, i) => {
    for (const [name, share] of soft) rowOf(targets, i)[positions.get(name)!] = weight * share;
  });
  return targets;
}

/** A teacher's probabilities as the part of a row that a student learns from. */
function softLabel(labels: readonly string[], shares: Float32Array): Pick<Example, 'weight' | 'soft'> {
  const soft = labels.map((label, k): [string, number] => [label, Number(shares[k].toPrecision(3))]);
  return { weight: SOFT_WEIGHT, soft: soft.sort((a, b) => b[1] - a[1]).slice(0, SOFT_CLASSES) };
}

function flattened(row: Example): Example {
  const raised = row.soft!.map(([label, share]): [string, number] => [label, share ** (1 / TEMPERATURE)]);
  const total = sum(raised.map(([, share]) => share));
  return { ...row, soft: raised.map(([label, share]) => [label, share / total]) };
}

export const labelHead: Head = {
  ofWholeText: true,

  decode({ labels, scores }, texts, scaling) {
    const all = softmaxRows(scores.logits!, scaling?.slope);
    return texts.map((_, i) => {
      const shares = rowOf(all, i);
      const best = argmax(rowOf(scores.logits!, i));
      if (!scaling) return { label: labels[best] };
      const ranked = labels.map((label, k) => [label, shares[k]] as const).sort((a, b) => b[1] - a[1]);
      return { label: labels[best], probability: shares[best], probabilities: Object.fromEntries(ranked) };
    });
  },

  calibrate: (held) =>
    fitScaling(
      held.flatMap(({ outputs: { labels, scores }, rows }) =>
        rows.map((row, i) => {
          const logits = rowOf(scores.logits!, i);
          const best = argmax(logits);
          const gaps = logits.filter((_, k) => k !== best).map((logit) => logit - logits[best]);
          return {
            right: labels[best] === row.label,
            odds: (slope: number) => -Math.log(sum(gaps.map((gap) => Math.exp(slope * gap))) + 1e-30),
          };
        }),
      ),
    ),

  judge: (row, { label, probability }) =>
    label === null ? [] : [{ probability: probability!, right: label === row.label }],

  withhold: (prediction, threshold) =>
    prediction.probability! >= threshold ? prediction : { ...prediction, label: null },

  teach({ labels, scores }, texts) {
    const all = softmaxRows(scores.logits!);
    return texts.map((_, i) => {
      const shares = rowOf(all, i);
      const best = argmax(shares);
      return { label: labels[best], score: Number(shares[best].toFixed(4)), ...softLabel(labels, shares) };
    });
  },

  doubts: ({ score }, { length }) => (score! * length - 1) / (length - 1) < LEAST_CONFIDENCE,

  loss(network, _, states, building) {
    const g = building.graph;
    const cooling = g.input('cooling', 'float32', []);
    const targets = g.input('targets', 'float32', ['segments', network.labels.length]);
    const views = network.logits!(summaryOf(network, states, building), building);
    return views.map((logits) => softCrossEntropy(multiply(logits, cooling), targets)).reduce(add);
  },

  feeds({ labels }, _, { items, softBatches }) {
    // Spreading has mended which class of a real text is the likeliest, and blurred how the others rank.
    const isFlattened = softBatches && items.some(({ row }) => !isReal(row));
    const temperature = isFlattened ? TEMPERATURE : 1;
    const rows = items.map(({ row }) => (isFlattened ? flattened(row) : row));
    const { data, shape } = softTargets(rows, labels);
    const emphasis = softBatches ? (SOFT_EMPHASIS * temperature ** 2) / softBatches : 1;
    return {
      targets: { data: data.map((share) => (emphasis * share) / rows.length), shape },
      cooling: floats([1 / temperature], []),
    };
  },
};
