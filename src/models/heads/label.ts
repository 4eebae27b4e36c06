// One label for a text, by a softmax.
import { argmax, sum } from '../../base/collections.js';
import { isReal, type Example } from '../../data/example.js';
import { softmaxRows } from '../../inference/decoders.js';
import { add, multiply, softCrossEntropy } from '../../nn/ops.js';
import { floats, rowOf, zeros, type Floats } from '../../nn/values.js';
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
    const inverseTemperature = g.input('inverseTemperature', 'float32', []);
    const targets = g.input('targets', 'float32', ['segments', network.labels.length]);
    const views = network.logits!(summaryOf(network, states, building), building);
    return views.map((logits) => softCrossEntropy(multiply(logits, inverseTemperature), targets)).reduce(add);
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
      inverseTemperature: floats([1 / temperature], []),
    };
  },
};
