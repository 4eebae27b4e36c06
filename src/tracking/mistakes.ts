// What one model gets wrong, and what its augmenter changed.
import pMap from 'p-map';
import { groupBy } from '../base/collections.js';
import type { Example, Prediction } from '../data/example.js';
import { matchRows } from '../evaluation/scores.js';
import type { MethodIndex } from '../spec/cells.js';
import type { TaskName } from '../spec/names.js';
import { READS, type Store } from '../store/store.js';
import { TASKS } from '../tasks/index.js';
import type { Confusion } from '../tasks/task.js';
import { keyOf, loadAnswers, trialsOf, type FinishedCell } from './answers.js';
import { readCell } from './cells.js';
import type { RunRecord } from './runs.js';

export interface Changed {
  row: Example;
  before: Prediction;
  after: Prediction;
}

export interface Mistakes {
  seed: number;
  /** The commonest first. */
  confusions: (Confusion & { count: number })[];
  /** Rows with fewer errors than without augmentation, and rows with more. */
  fixed: Changed[];
  broken: Changed[];
}

function errorCounts(task: TaskName, gold: readonly Example[], predicted: readonly Prediction[]): number[] {
  return matchRows(task, gold, predicted).map((row) => row.gold.length + row.predicted.length - 2 * row.correct.length);
}

/** On the scored rows of the first seed at one size. Undefined until that has finished. */
export async function findMistakes(
  store: Store,
  { id, specs }: RunRecord,
  data: number,
  shots: number | null,
  at: MethodIndex,
): Promise<Mistakes | undefined> {
  const { samples, task } = specs[data];
  const baseline = { model: at.model, augmenter: 0 };
  const wanted = samples.flatMap((sample, position) =>
    sample.test && sample.shots === shots && sample.seed === samples[0].seed
      ? (at.augmenter > 0 ? [baseline, at] : [at]).map((method) => ({ ...method, sample, position }))
      : [],
  );
  const cells = await pMap(
    wanted,
    async (each) => ({ ...each, cell: await readCell(store, id, { ...each, data, sample: each.position }) }),
    READS,
  );
  const answers = await loadAnswers(store, samples, cells.filter(({ cell }) => cell?.test) as FinishedCell[], 'test');
  const [before, after] = [baseline, at].map((method) => trialsOf(answers.get(keyOf(shots, method)) ?? []).at(0));
  if (!before || !after) return undefined;

  const { gold, seed } = after;
  const pairs = groupBy(
    gold.flatMap((row, i) => TASKS[task].confusionsIn(row, after.predicted[i])),
    (pair) => JSON.stringify(pair),
  );
  const [was, is] = [before, after].map(({ predicted }) => errorCounts(task, gold, predicted));
  const changed = (sign: number) =>
    gold.flatMap((row, i) =>
      Math.sign(is[i] - was[i]) === sign ? { row, before: before.predicted[i], after: after.predicted[i] } : [],
    );
  return {
    seed,
    confusions: Array.from(pairs.values(), (alike) => ({ ...alike[0], count: alike.length })).sort(
      (a, b) => b.count - a.count,
    ),
    fixed: changed(-1),
    broken: changed(1),
  };
}
