// What one model gets wrong, and what another does differently.
import { sum } from '../../base/collections.js';
import type { Example, Prediction } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import type { Confusion, TaskName } from '../../data/tasks/task.js';
import { confusionsIn } from '../../evaluation/scores.js';
import type { Predicted } from './trials.js';

export interface Mistakes {
  /** The commonest first. */
  confusions: (Confusion & { count: number })[];
  /** The surest first, as those are the likeliest to have a wrong label themselves. */
  wrong: { row: Example; predictions: [Prediction] }[];
}

export interface Changed {
  row: Example;
  predictions: [before: Prediction, after: Prediction];
}

function errorCounts(task: TaskName, { gold, predicted }: Predicted): number[] {
  // One name in the place of another is both a miss and a false alarm.
  const errorsIn = (confusion: Confusion) =>
    Number(confusion.gold !== undefined) + Number(confusion.predicted !== undefined);
  return gold.map((row, i) => sum(TASKS[task].confusionsIn(row, predicted[i]).map(errorsIn)));
}

export function mistakesIn(task: TaskName, trial: Predicted): Mistakes {
  const { gold, predicted } = trial;
  const errors = errorCounts(task, trial);
  const wrong = [...gold.keys()].filter((i) => errors[i] > 0);
  wrong.sort((a, b) => (predicted[b].probability ?? 0) - (predicted[a].probability ?? 0));
  return {
    confusions: confusionsIn(task, gold, predicted),
    wrong: wrong.map((i) => ({ row: gold[i], predictions: [predicted[i]] })),
  };
}

/** The rows with fewer errors than before, and those with more. Both trials have the same rows in the same order. */
export function changesBetween(task: TaskName, before: Predicted, after: Predicted) {
  const was = errorCounts(task, before);
  const is = errorCounts(task, after);
  const changed = (sign: number) =>
    after.gold.flatMap((row, i): Changed[] =>
      Math.sign(is[i] - was[i]) === sign ? [{ row, predictions: [before.predicted[i], after.predicted[i]] }] : [],
    );
  return { fixed: changed(-1), broken: changed(1) };
}
