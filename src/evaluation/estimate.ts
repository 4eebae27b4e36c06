// A model's likely score, from its score on some rows.
import { groupBy, range, sum } from '../base/collections.js';
import type { TaskName } from '../data/tasks/task.js';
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

/** New rows that no fold learnt from may take away up to this share of the mistakes that are left. */
const UNMEASURED_GAIN = 0.4;

/** Classes are even if the largest has at most this many times the mean number of rows. */
const EVEN = 1.5;

type Scored = Pick<Trial, 'gold' | 'predicted'>;

/** Accuracy and micro-F1 are both ratios of sums over rows. This is the ratio, with its variance by the delta method. */
function ratioOf(task: TaskName, { gold, predicted }: Scored) {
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

/**
 * Rows that are even over the classes were picked so, and say nothing of the mix in real texts. This is the variance of
 * the accuracy over mixes in which the classes' shares follow Zipf's law, in any order.
 */
function mixVariance(task: TaskName, { gold, predicted }: Scored): number {
  if (gold.some(({ label }) => label === undefined)) return 0;
  const classes = [...groupBy(matchRows(task, gold, predicted), (row) => row.gold[0]).values()];
  if (classes.some(({ length }) => length * classes.length > EVEN * gold.length)) return 0;
  const recalls = classes.map((rows) => sum(rows.map(({ correct }) => correct.length)) / rows.length);
  const shares = range(classes.length).map((rank) => 1 / (rank + 1));
  const concentration = sum(shares.map((share) => share ** 2)) / sum(shares) ** 2;
  return meanAndSd(recalls).sd ** 2 * (concentration - 1 / classes.length);
}

/** Wilson's interval for the headline score. */
export function estimateOf(task: TaskName, trial: Scored, folded = false): Estimate {
  const { share: mean, variance, rows: counted } = ratioOf(task, trial);
  const rows = variance > 0 ? (mean * (1 - mean)) / variance : counted;
  const { low, high } = wilson(mean, rows * (folded ? FOLDED.rows : 1), Z);
  if (!folded) return { mean: 100 * mean, low: 100 * low, high: 100 * high };
  // Common classes tend to be the broad and hard ones, so an unknown mix only lowers the lower end.
  const fall = Math.hypot(mean - low, Z * Math.sqrt(mixVariance(task, trial)));
  return {
    mean: 100 * mean,
    low: 100 * Math.max(0, mean - fall),
    high: 100 * (high + FOLDED.fewerMistakes * (1 - high)),
  };
}

/** For a model that was scored without its new rows. */
export const allowingForGain = ({ high, ...rest }: Estimate): Estimate => ({
  ...rest,
  high: high + UNMEASURED_GAIN * (100 - high),
});
