// Where a linear model draws the line between the labels that a text has and the rest. With many labels and few rows,
// the line that training gives leaves most texts without any. So it is moved to where it gives the best micro-F1 on
// folds of the training rows themselves (Fan & Lin 2007), with one line for all labels, as most have too few rows.
import { range, sum } from '../base/collections.js';
import { USER, type Example } from '../data/example.js';
import { kFold } from '../data/splits.js';
import { rowOf, type Floats } from '../nn/values.js';

const FOLDS = 5;
/** No more folds are taken once they have held this many rows. */
const ENOUGH_ROWS = 500;
/** With fewer labels on the rows than this, chance would decide, so the line stays at 0. */
const FEWEST_LABELS = 20;

/** Scores `[held, labels]` for the `held` rows, by a model that is trained on the `kept` ones. Both are positions. */
export type FoldScorer = (kept: number[], held: number[]) => Floats | Promise<Floats>;

/** The score above which labels give the best micro-F1. */
export function bestCut(pairs: readonly { score: number; right: boolean }[]): number {
  const sorted = pairs.toSorted((a, b) => b.score - a.score);
  const gold = sorted.filter(({ right }) => right).length;
  let best = { f1: 0, cut: 0 };
  let correct = 0;
  sorted.forEach(({ score, right }, i) => {
    correct += Number(right);
    const f1 = (2 * correct) / (gold + i + 1);
    const next = sorted.at(i + 1)?.score ?? score;
    if (next < score && f1 > best.f1) best = { f1, cut: (score + next) / 2 };
  });
  return best.cut;
}

export async function crossValidatedCut(rows: readonly Example[], labels: string[], scoreFold: FoldScorer) {
  const own = range(rows.length).filter((i) => rows[i].origin === USER);
  if (sum(own.map((i) => rows[i].labels!.length)) < FEWEST_LABELS) return 0;
  // A teacher has seen the held rows, so its answers would give them away.
  const untaught = range(rows.length).filter((i) => !rows[i].soft);
  const folds = kFold(untaught, Math.max(FOLDS, Math.ceil(own.length / ENOUGH_ROWS)), 0, {
    groups: own.map((i) => [i]),
  });
  const pairs = [];
  for (const { train, held } of folds.slice(0, Math.ceil(ENOUGH_ROWS / folds[0].held.length))) {
    const scores = await scoreFold(train, held);
    for (const [i, row] of held.entries())
      for (const [k, score] of rowOf(scores, i).entries())
        pairs.push({ score, right: rows[row].labels!.includes(labels[k]) });
  }
  return bestCut(pairs);
}
