// A paired bootstrap over evaluation rows and seeds (Sellam et al. 2022, "The MultiBERTs"). We depart from it twice.
// - Its variance is computed, not drawn: exactly for accuracy, and to first order for F1. So there is no sampling
//   noise, and p-values are fine enough for Holm's correction over a large grid.
// - Its percentiles are too narrow with three seeds or a dozen rows. We take the rows' variance about zero and correct
//   for continuity, as McNemar's test does, and read the result off Student's t with Satterthwaite's degrees of freedom.
import { groupBy, sum } from '../base/collections.js';
import type { Example } from '../data/example.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { matchRows, type StoredPrediction } from './scores.js';
import {
  holm,
  mcnemarTest,
  meanAndSd,
  pairedTTest,
  satterthwaite,
  tCritical,
  tTail,
  type Variance,
} from './statistics.js';

export { meanAndSd };

/** One seed's predictions. Seeds may cover different rows; a row is known by its id. */
export interface Trial {
  seed: number;
  gold: Example[];
  predicted: StoredPrediction[];
  /** Under cross-validation: for each row of `gold`, the fold that held it. */
  folds?: number[];
}

export interface Comparison {
  /** Treated minus baseline in points, averaged over seeds: accuracy for classes, span F1 for entities. */
  difference: number;
  /** The 95% interval. It leaves out zero exactly when `p` is below 0.05. */
  low: number;
  high: number;
  p: number;
  /** The p-value of the paired t-test over seeds, where their differences vary. */
  pairedT?: number;
  /** For classes: McNemar's exact p-value. A row counts once, for the side that gets it right in more seeds. */
  mcnemar?: number;
}

export type Verdict = 'helped' | 'hurt' | 'no clear difference';
/** Each kind of p-value also has Holm's correction. */
export type Tested = Comparison & {
  adjustedP: number;
  adjustedPairedT?: number;
  adjustedMcnemar?: number;
  outcome: Verdict;
};

const ALPHA = 0.05;

/** Accuracy and span F1 are both the sum of `earned` over the sum of `possible`. */
interface Tally {
  earned: number;
  possible: number;
}

interface Pair {
  id: string;
  fold?: number;
  before: Tally;
  after: Tally;
}

/** What one row adds to the mean difference, over all the seeds that cover it. */
interface RowEffect {
  points: number;
  netEarned: number;
  changed: boolean;
}

function tallies(task: TaskName, trial: Trial): Map<string, Tally & { fold?: number }> {
  return new Map(
    matchRows(task, trial.gold, trial.predicted).map(({ gold, predicted, correct }, i) => [
      trial.gold[i].id,
      { earned: 2 * correct.length, possible: gold.length + predicted.length, fold: trial.folds?.[i] },
    ]),
  );
}

/** For each seed that both sides have, the rows that both have. */
function pairUp(task: TaskName, baseline: readonly Trial[], treated: readonly Trial[]): Pair[][] {
  const partners = new Map(treated.map((trial) => [trial.seed, trial]));
  return baseline
    .toSorted((a, b) => a.seed - b.seed)
    .map((trial) => {
      const partner = partners.get(trial.seed);
      const afterById = partner && tallies(task, partner);
      return [...tallies(task, trial)].flatMap(([id, before]) => {
        const after = afterById?.get(id);
        return after ? [{ id, fold: before.fold ?? after.fold, before, after }] : [];
      });
    })
    .filter((pairs) => pairs.length > 0);
}

/** A score in points, and its derivative by the number of times a row is drawn. */
function linearise(rows: Tally[]): { points: number; influence: (row: Tally) => number } {
  const possible = Math.max(1, sum(rows.map((row) => row.possible)));
  const points = (100 * sum(rows.map((row) => row.earned))) / possible;
  return { points, influence: (row) => (100 * row.earned - points * row.possible) / possible };
}

function contrast(pairs: Pair[]) {
  const baseline = linearise(pairs.map(({ before }) => before));
  const treated = linearise(pairs.map(({ after }) => after));
  return { baseline, treated, difference: treated.points - baseline.points };
}

function decompose(seeds: Pair[][]): { bySeed: number[]; byRow: RowEffect[] } {
  const effects = new Map<string, RowEffect>();
  const bySeed = seeds.map((pairs) => {
    const { baseline, treated, difference } = contrast(pairs);
    for (const { id, before, after } of pairs) {
      const effect = effects.get(id) ?? { points: 0, netEarned: 0, changed: false };
      effects.set(id, effect);
      // Influences sum to zero, so each row also takes its share of the difference.
      const points = treated.influence(after) - baseline.influence(before) + difference / pairs.length;
      effect.points += points / seeds.length;
      effect.netEarned += after.earned - before.earned;
      effect.changed ||= after.earned !== before.earned || after.possible !== before.possible;
    }
    return difference;
  });
  return { bySeed, byRow: [...effects.values()] };
}

/**
 * Folds train on each other's rows, so their errors are not independent. Nadeau & Bengio (2003) put the variance of a
 * mean over k folds at 1/k + 1/(k - 1) times that of one fold. We estimate one fold's both from the rows and from the
 * spread between folds, which also shows the luck of the training sample, and return what the larger adds to the rows'.
 */
function foldVariance(seeds: Pair[][], rowVariance: number): Variance {
  const byFold = seeds.map((pairs) => [...groupBy(pairs, ({ fold }) => fold).values()]);
  const folds = meanAndSd(byFold.map((parts) => parts.length)).mean;
  if (folds === 1) return { value: 0, degrees: Infinity };
  const spread = meanAndSd(byFold.map((parts) => meanAndSd(parts.map((part) => contrast(part).difference)).sd ** 2));
  const factor = 1 / folds + 1 / (folds - 1);
  const degrees = spread.mean > folds * rowVariance ? seeds.length * (folds - 1) : Infinity;
  return { value: factor * Math.max(spread.mean, folds * rowVariance) - rowVariance, degrees };
}

export function compare(task: TaskName, baseline: readonly Trial[], treated: readonly Trial[]): Comparison {
  const seeds = pairUp(task, baseline, treated);
  if (seeds.length === 0) throw new RangeError('The two sides have no seed and row in common to be compared on.');
  const { bySeed, byRow } = decompose(seeds);
  const { mean: difference, sd } = meanAndSd(bySeed);

  // Agreement on every row does not prove a difference of zero. One row's worth of doubt gives the rule of three.
  const oneRow = 100 / byRow.length;
  const changes = byRow.filter(({ changed }) => changed).map(({ points }) => Math.abs(points));
  const continuity = changes.length > 0 ? sum(changes) / changes.length : oneRow;
  const rowVariance = Math.max(oneRow ** 2, sum(byRow.map(({ points }) => points ** 2)));
  const { value: variance, degrees } = satterthwaite([
    { value: rowVariance, degrees: Infinity },
    { value: sd ** 2 / seeds.length, degrees: Math.max(1, seeds.length - 1) },
    foldVariance(seeds, rowVariance),
  ]);

  const margin = tCritical(ALPHA, degrees) * Math.sqrt(variance) + continuity;
  const pairedT = pairedTTest(bySeed);
  const rowsThat = (sign: number) => byRow.filter(({ netEarned }) => Math.sign(netEarned) === sign).length;
  return {
    difference,
    low: Math.max(-100, difference - margin),
    high: Math.min(100, difference + margin),
    p: tTail(Math.max(0, Math.abs(difference) - continuity) / Math.sqrt(variance), degrees),
    ...(pairedT !== undefined && { pairedT }),
    ...(TASKS[task].headline !== 'f1' && { mcnemar: mcnemarTest(rowsThat(1), rowsThat(-1)) }),
  };
}

/** Decides a family of comparisons together, so that trying more augmenters does not buy a "helped". */
export function withVerdicts(comparisons: readonly Comparison[]): Tested[] {
  const [bootstrap, pairedT, mcnemar] = (['p', 'pairedT', 'mcnemar'] as const).map((test) =>
    // A test that could not be made still counts among the comparisons.
    holm(comparisons.map((comparison) => comparison[test] ?? 1)),
  );
  return comparisons.map((comparison, i) => {
    const direction = comparison.difference > 0 ? 'helped' : 'hurt';
    return {
      ...comparison,
      adjustedP: bootstrap[i],
      ...(comparison.pairedT !== undefined && { adjustedPairedT: pairedT[i] }),
      ...(comparison.mcnemar !== undefined && { adjustedMcnemar: mcnemar[i] }),
      outcome: bootstrap[i] < ALPHA ? direction : 'no clear difference',
    };
  });
}
