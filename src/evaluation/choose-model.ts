// Which of some models does best on held-out rows, and how it compares with another there.
import { argmax, range, sum } from '../base/collections.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { decode, softmaxRows } from '../inference/decoders.js';
import { rowOf } from '../nn/values.js';
import { CALIBRATORS, type Held } from './calibration.js';
import { headlineScore } from './scores.js';
import { heldFor } from './trust.js';

const PARTS = 5;

/** The headline scores of the usual model and of the chosen one, on so many rows. */
export interface ModelComparison {
  rows: number;
  usual: number;
  chosen: number;
}

const answersIn = (task: TaskName, held: readonly Held[]) =>
  held.flatMap(({ outputs, rows }) => decode(task, outputs, rows));
const rowsIn = (held: readonly Held[]) => held.flatMap(({ rows }) => rows);

/** For classes it is the calibrated log-likelihood, which a few rows tell better than they do the accuracy. */
function merit(task: TaskName, held: readonly Held[]): number {
  if (TASKS[task].heads.join() !== 'label') return headlineScore(task, rowsIn(held), answersIn(task, held)) ?? 0;
  const { slope } = CALIBRATORS.label.calibrate(held);
  return sum(
    held.flatMap(({ outputs: { labels, scores }, rows }) => {
      const shares = softmaxRows(scores.logits!, slope);
      return rows.map(({ label }, i) => Math.log((rowOf(shares, i)[labels.indexOf(label!)] ?? 0) + 1e-4));
    }),
  );
}

/** All have outputs for the same rows. In the comparison, each fifth of them is answered by the choice of the other four. */
export function chooseModel(task: TaskName, usual: readonly Held[], candidates: readonly Held[][]) {
  const bestOf = (all: readonly Held[][]) => argmax(all.map((held) => merit(task, held)));
  const best = bestOf(candidates);
  const { length: rows } = rowsIn(usual);
  if (rows === 0) return { best };
  const chosen = range(PARTS).flatMap((part) => {
    const side = (isOwn: boolean) => (held: Held[]) =>
      held.map((each) => heldFor(each, (i) => (i % PARTS === part) === isOwn));
    return side(true)(candidates[bestOf(candidates.map(side(false)))]);
  });
  const scoreOf = (held: readonly Held[]) => headlineScore(task, rowsIn(held), answersIn(task, held))!;
  return { best, comparison: { rows, usual: scoreOf(usual), chosen: scoreOf(chosen) } satisfies ModelComparison };
}
