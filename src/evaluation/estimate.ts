// A model's likely score, from its score on some rows.
import { sum } from '../base/collections.js';
import type { TaskName } from '../spec/names.js';
import type { Trial } from './compare.js';
import { matchRows } from './scores.js';
import { meanAndSd, wilson } from './statistics.js';

/** A score, and the range that holds the true one 19 times in 20. */
export interface Estimate {
  mean: number;
  low: number;
  high: number;
}

const Z = 1.96;
/**
 * Folds share their training rows, so their rows count for less. And each fold's model saw two thirds of the rows,
 * so the model of all rows may make up to this share fewer mistakes.
 */
const FOLDED = { rows: 0.7, fewerMistakes: 0.2 };

/** Accuracy and micro-F1 are both ratios of sums over rows. This is the ratio, with its variance by the delta method. */
function ratioOf(task: TaskName, { gold, predicted }: Pick<Trial, 'gold' | 'predicted'>) {
  const parts = matchRows(task, gold, predicted).map((row) => [
    2 * row.correct.length,
    row.gold.length + row.predicted.length,
  ]);
  const whole = Math.max(1, sum(parts.map(([, all]) => all)));
  const share = sum(parts.map(([right]) => right)) / whole;
  return {
    share,
    variance: sum(parts.map(([right, all]) => (right - share * all) ** 2)) / whole ** 2,
    rows: whole / 2,
  };
}

/** Wilson's interval for the headline score. It also covers the differences between the trials' seeds. */
export function estimateOf(
  task: TaskName,
  trials: readonly Pick<Trial, 'gold' | 'predicted'>[],
  folded = false,
): Estimate {
  const ratios = trials.map((trial) => ratioOf(task, trial));
  const { mean, sd } = meanAndSd(ratios.map(({ share }) => share));
  const variance = meanAndSd(ratios.map((each) => each.variance)).mean + sd ** 2;
  const rows = variance > 0 ? (mean * (1 - mean)) / variance : ratios[0].rows;
  const { low, high } = wilson(mean, rows * (folded ? FOLDED.rows : 1), Z);
  return { mean: 100 * mean, low: 100 * low, high: 100 * (folded ? high + FOLDED.fewerMistakes * (1 - high) : high) };
}
