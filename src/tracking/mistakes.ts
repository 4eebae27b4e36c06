// What one model gets wrong, and what its augmenter changed.
import pMap from 'p-map';
import { groupBy } from '../base/collections.js';
import type { Example } from '../data/example.js';
import { matchRows, type Prediction } from '../evaluation/scores.js';
import type { Pairing } from '../spec/cells.js';
import type { Task } from '../spec/models.js';
import { READS, type Store } from '../store/store.js';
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
  /** The commonest first. For entities a side is absent where nothing overlaps, and both are alike for wrong bounds. */
  confusions: { gold?: string; predicted?: string; count: number }[];
  /** Rows with fewer errors than without augmentation, and rows with more. */
  fixed: Changed[];
  broken: Changed[];
}

function confusionsIn({ label, spans = [] }: Example, predicted: Prediction): { gold?: string; predicted?: string }[] {
  if (typeof predicted === 'string') return predicted === label ? [] : [{ gold: label, predicted }];
  const overlapping = (among: typeof spans, { start, end }: (typeof spans)[number]) =>
    among.find((other) => other.start < end && start < other.end);
  const wrong = spans.filter(
    (span) => !predicted.some(({ start, end, type }) => start === span.start && end === span.end && type === span.type),
  );
  return [
    ...wrong.map((span) => ({ gold: span.type, predicted: overlapping(predicted, span)?.type })),
    ...predicted.filter((span) => !overlapping(spans, span)).map(({ type }) => ({ predicted: type })),
  ];
}

function errorCounts(task: Task, gold: readonly Example[], predicted: readonly Prediction[]): number[] {
  return matchRows(task, gold, predicted).map((row) => row.gold.length + row.predicted.length - 2 * row.correct.length);
}

/** On the scored rows of the first seed at one size. Undefined until that has finished. */
export async function findMistakes(
  store: Store,
  { id, specs }: RunRecord,
  data: number,
  shots: number | null,
  at: Pairing,
): Promise<Mistakes | undefined> {
  const { samples, task } = specs[data];
  const baseline = { model: at.model, augmenter: 0 };
  const wanted = samples.flatMap((sample, position) =>
    sample.test && sample.shots === shots && sample.seed === samples[0].seed
      ? (at.augmenter > 0 ? [baseline, at] : [at]).map((pairing) => ({ ...pairing, sample, position }))
      : [],
  );
  const cells = await pMap(
    wanted,
    async (each) => ({ ...each, cell: await readCell(store, id, { ...each, data, sample: each.position }) }),
    READS,
  );
  const answers = await loadAnswers(store, samples, cells.filter(({ cell }) => cell?.test) as FinishedCell[], 'test');
  const [before, after] = [baseline, at].map((pairing) => trialsOf(answers.get(keyOf(shots, pairing)) ?? []).at(0));
  if (!before || !after) return undefined;

  const { gold, seed } = after;
  const pairs = groupBy(
    gold.flatMap((row, i) => confusionsIn(row, after.predicted[i])),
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
