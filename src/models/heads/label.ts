// One label for a text, by a softmax.
import { argmax, sum } from '../../base/collections.js';
import type { Example } from '../../data/example.js';
import { multiply, softCrossEntropy } from '../../nn/ops.js';
import { floats, rowOf, zeros, type Floats } from '../../nn/values.js';
import type { Head } from './head.js';

/**
 * Soft labels are learnt with both sides flattened by this (Hinton et al. 2015), since much of what a teacher knows is
 * in how it ranks the unlikely classes.
 */
const TEMPERATURE = 3;
/** Their gradients shrink with the square of the temperature. The rest is how much they outweigh the plain rows. */
const SOFT_EMPHASIS = 5 * TEMPERATURE ** 2;

/** Each row of logits as probabilities. */
export function softmaxRows({ data, shape }: Floats): Floats {
  const shares = { data: data.slice(), shape };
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

function flattened(row: Example): Example {
  const raised = row.soft!.map(([label, share]): [string, number] => [label, share ** (1 / TEMPERATURE)]);
  const total = sum(raised.map(([, share]) => share));
  return { ...row, soft: raised.map(([label, share]) => [label, share / total]) };
}

export const labelHead: Head = {
  decode({ labels, scores }, texts, detailed) {
    const all = softmaxRows(scores.logits!);
    return texts.map((_, i) => {
      const shares = rowOf(all, i);
      const best = argmax(shares);
      if (!detailed) return { label: labels[best] };
      const ranked = labels.map((label, k) => [label, shares[k]] as const).sort((a, b) => b[1] - a[1]);
      return { label: labels[best], probability: shares[best], probabilities: Object.fromEntries(ranked) };
    });
  },

  loss(network, _, { pooled }, building) {
    const g = building.graph;
    const cooled = multiply(network.logits!(pooled, building), g.input('cooling', 'float32', []));
    return softCrossEntropy(cooled, g.input('targets', 'float32', ['segments', network.labels.length]));
  },

  feeds({ labels }, _, { items, softBatches }) {
    const rows = items.map(({ row }) => (softBatches ? flattened(row) : row));
    const { data, shape } = softTargets(rows, labels);
    const emphasis = softBatches ? SOFT_EMPHASIS / softBatches : 1;
    return {
      targets: { data: data.map((share) => (emphasis * share) / rows.length), shape },
      cooling: floats([softBatches ? 1 / TEMPERATURE : 1], []),
    };
  },
};
