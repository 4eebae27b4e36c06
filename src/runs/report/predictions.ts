// The predictions of a run's finished cells, beside the rows that they are for.
import { loadList } from '../../augmenters/stored-rows.js';
import { groupBy } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import { LatestLoaded } from '../../base/latest-loaded.js';
import { namesIn, type Example, type Prediction } from '../../data/example.js';
import { seenInTrain } from '../../data/splits.js';
import type { Trial } from '../../evaluation/compare.js';
import { predictionOf, type StoredPrediction } from '../../evaluation/scores.js';
import type { Cell, MethodIndex } from '../../pipelines/cells.js';
import type { Sample } from '../../pipelines/spec.js';
import type { Store } from '../../store/store.js';

export interface FinishedCell extends MethodIndex {
  sample: Sample;
  cell: Cell;
}

export interface Answers extends FinishedCell {
  /** The classes or types of the training rows. */
  taught: string[];
  gold: Example[];
  /** Which of `gold` the training rows hold. */
  seen: boolean[];
  predicted: Prediction[];
}

export const keyOf = (shots: number | null, { model, augmenter }: MethodIndex) => `${shots} ${model} ${augmenter}`;

/** The answers to one part of the samples, by size, model and augmenter. A seed counts once all of its folds have finished. */
export async function loadAnswers(store: Store, samples: Sample[], cells: FinishedCell[], part: 'dev' | 'test') {
  const latest = new LatestLoaded<Example[]>();
  const rowsOf = (id: BlobId) => latest.get(id, () => store.getJson<Example[]>(id));
  const answers: Answers[] = [];
  for (const [sample, finished] of groupBy(cells, (each) => each.sample)) {
    if (!sample[part]) continue;
    const train = await store.getJson<Example[]>(sample.train);
    const gold = await rowsOf(sample[part]);
    const held = { taught: [...new Set(train.flatMap(namesIn))], gold, seen: seenInTrain(train, gold) };
    // A large model may recite a public test row, which then counts as a training row.
    const seenBy = async ({ augmentation }: Cell) => {
      const recited = (await loadList<Example>(store, augmentation?.added)).filter(({ trusted }) => trusted);
      return recited.length > 0 ? seenInTrain([...train, ...recited], gold) : held.seen;
    };
    for (const each of finished)
      answers.push({
        ...each,
        ...held,
        seen: await seenBy(each.cell),
        predicted: (await store.getJson<StoredPrediction[]>(each.cell[part]!)).map(predictionOf),
      });
  }
  const drawOf = ({ shots, seed }: Sample) => `${shots} ${seed}`;
  const folds = groupBy(
    samples.filter((sample) => sample[part]),
    drawOf,
  );
  const bySeed = groupBy(answers, (each) => `${keyOf(each.sample.shots, each)} ${each.sample.seed}`);
  const whole = [...bySeed.values()].filter((group) => group.length === folds.get(drawOf(group[0].sample))!.length);
  return groupBy(whole.flat(), (each) => keyOf(each.sample.shots, each));
}

/** One trial for each seed, with its folds joined. */
export function trialsOf(answers: Answers[], withSeen = false): (Trial & { predicted: Prediction[] })[] {
  return Array.from(
    groupBy(answers, ({ sample }) => sample.seed),
    ([seed, folds]) => {
      const joined = <T>(column: (fold: Answers) => T[]) =>
        folds.flatMap((fold) => column(fold).filter((_, i) => withSeen || !fold.seen[i]));
      return {
        seed,
        gold: joined(({ gold }) => gold),
        predicted: joined(({ predicted }) => predicted),
        folds: joined(({ gold, sample }) => gold.map(() => sample.fold ?? 0)),
      };
    },
  );
}
