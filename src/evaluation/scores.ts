import { groupBy } from '../base/collections.js';
import type { Example, Prediction, Span } from '../data/example.js';
import { TASKS } from '../data/tasks/index.js';
import type { Matches, Scores } from '../data/tasks/tally.js';
import type { Confusion, TaskName } from '../data/tasks/task.js';

/** A label or a list of spans may stand for a prediction, as they do in store formats 1 to 3. */
export type StoredPrediction = Prediction | string | Span[];

export function predictionOf(answer: StoredPrediction): Prediction {
  if (typeof answer === 'string') return { label: answer };
  return Array.isArray(answer) ? { spans: answer } : answer;
}

function assertPaired(gold: readonly Example[], predicted: readonly StoredPrediction[]): void {
  if (gold.length === predicted.length) return;
  throw new RangeError(`There are ${gold.length} rows but ${predicted.length} predictions.`);
}

export function matchRows(task: TaskName, gold: readonly Example[], predicted: readonly StoredPrediction[]): Matches[] {
  assertPaired(gold, predicted);
  return gold.map((row, i) => TASKS[task].match(row, predictionOf(predicted[i])));
}

export function score(task: TaskName, gold: readonly Example[], predicted: readonly StoredPrediction[]): Scores {
  assertPaired(gold, predicted);
  return TASKS[task].score(gold, predicted.map(predictionOf));
}

/** The score that models are compared on. */
export const headlineScore = (task: TaskName, gold: readonly Example[], predicted: readonly StoredPrediction[]) =>
  score(task, gold, predicted)[TASKS[task].headline];

/** The commonest first. */
export function confusionsIn(
  task: TaskName,
  gold: readonly Example[],
  predicted: readonly Prediction[],
): (Confusion & { count: number })[] {
  const pairs = groupBy(
    gold.flatMap((row, i) => TASKS[task].confusionsIn(row, predicted[i])),
    (pair) => JSON.stringify(pair),
  );
  return Array.from(pairs.values(), (alike) => ({ ...alike[0], count: alike.length })).sort(
    (a, b) => b.count - a.count,
  );
}
