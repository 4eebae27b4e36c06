// One method's predictions for the test rows of a run, and those of two methods side by side.
import pMap from 'p-map';
import { groupBy } from '../../base/collections.js';
import type { Example, Prediction } from '../../data/example.js';
import type { Trial } from '../../evaluation/compare.js';
import type { MethodIndex } from '../../pipelines/cells.js';
import { READS, type Store } from '../../store/store.js';
import { keyOf, loadAnswers, trialsOf, type FinishedCell } from './predictions.js';
import { readCell } from '../cells.js';
import type { RunRecord } from '../records.js';

export type Predicted = Omit<Trial, 'predicted'> & { predicted: Prediction[] };

/** One method at one size, on one of a run's data sets. */
export interface Subject extends MethodIndex {
  record: RunRecord;
  data: number;
  shots: number | null;
}

/** A trial for each of `seeds` that has finished. */
export async function loadTrials(store: Store, subject: Subject, seeds: readonly number[]): Promise<Predicted[]> {
  const { record, data, shots, model, augmenter } = subject;
  const { samples } = record.specs[data];
  const wanted = [...samples.entries()].filter(
    ([, sample]) => sample.test && sample.shots === shots && seeds.includes(sample.seed),
  );
  const read = async ([position, sample]: (typeof wanted)[number]): Promise<FinishedCell[]> => {
    const cell = await readCell(store, record.id, { data, sample: position, model, augmenter });
    return cell?.test ? [{ model, augmenter, sample, cell }] : [];
  };
  const answers = await loadAnswers(store, samples, (await pMap(wanted, read, READS)).flat(), 'test');
  return trialsOf(answers.get(keyOf(shots, subject)) ?? []);
}

/** Ids hold only within a file, so a row is known by what it says, and by which of its repeats it is. */
function byContent({ gold }: Predicted): Map<string, number> {
  const contentOf = ({ text, label, labels, spans }: Example) =>
    JSON.stringify([text, label, labels?.toSorted(), spans]);
  const repeats = [...groupBy(gold.keys(), (i) => contentOf(gold[i]))];
  return new Map(repeats.flatMap(([content, positions]) => positions.map((i, nth) => [`${nth} ${content}`, i])));
}

/** Two trials on the rows that both scored, in one order. Undefined if those are under half of the fewer. */
export function onCommonRows(a: Predicted, b: Predicted): [Predicted, Predicted] | undefined {
  const inA = byContent(a);
  const inB = byContent(b);
  const ids = [...inA.keys()].filter((id) => inB.has(id));
  if (ids.length === 0 || 2 * ids.length < Math.min(inA.size, inB.size)) return undefined;
  const cut = ({ gold, predicted, folds }: Predicted, positions: Map<string, number>): Predicted => ({
    seed: a.seed,
    gold: ids.map((id) => ({ ...gold[positions.get(id)!], id })),
    predicted: ids.map((id) => predicted[positions.get(id)!]),
    folds: folds && ids.map((id) => folds[positions.get(id)!]),
  });
  return [cut(a, inA), cut(b, inB)];
}
