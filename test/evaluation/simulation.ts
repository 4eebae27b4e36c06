// Simulated experiments whose true effect is known. To print the table of docs/architecture.md:
// npx tsx test/evaluation/simulation-table.ts
import { argmax, groupBy, range, sum } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { USER, type Example } from '../../src/data/example.js';
import { makeFolds } from '../../src/data/splits.js';
import type { TaskName } from '../../src/data/tasks/task.js';
import { compare, withVerdicts, type Comparison, type Trial } from '../../src/evaluation/compare.js';

export interface Scenario {
  task: TaskName;
  rows: number;
  seeds: number;
  /** The true gain, in points. */
  gain: number;
  /** The standard deviation of the true gain from seed to seed, in points. */
  seedNoise: number;
}

export type Experiment = (random: Random) => Comparison;

const BASELINE = 0.7;
const SPANS = range(3).map((i) => ({ start: 2 * i, end: 2 * i + 1, type: 'right' }));

/**
 * A row is answered rightly if its difficulty is below the model's skill. Of the answers, 60% use the row's own
 * difficulty, 20% one that the row has under this side in every seed, and 20% a fresh one, so the sides disagree on
 * about a quarter of the rows. A sentence has one to three mentions, which are all right or all wrong.
 */
export function onTestRows({ task, rows, seeds, gain, seedNoise }: Scenario): Experiment {
  const gold = range(rows).map((i) => ({
    id: `${i}`,
    text: 'a b c',
    origin: USER,
    label: 'right',
    spans: SPANS.slice(i % 3),
  }));
  const answer = (row: (typeof gold)[number], type: string) =>
    task === 'ner' ? row.spans.map((span) => ({ ...span, type })) : type;
  return (random) => {
    const shared = gold.map(() => random.float());
    const side = (skillOfSeed: () => number): Trial[] => {
      const own = shared.map((difficulty) => (random.float() < 0.75 ? difficulty : random.float()));
      return range(seeds).map((seed) => {
        const skill = skillOfSeed();
        const isRight = (i: number) => (random.float() < 0.8 ? own[i] : random.float()) < skill;
        return { seed, gold, predicted: gold.map((row, i) => answer(row, isRight(i) ? 'right' : 'wrong')) };
      });
    };
    const baseline = side(() => BASELINE);
    const treated = side(() => BASELINE + (gain + seedNoise * random.normal()) / 100);
    return compare(task, baseline, treated);
  };
}

/**
 * Three-fold cross-validation of a nearest-centroid classifier, on Gaussian classes of 3 to 400 rows. Each side sees
 * its own noisy copy of four features, so neither is truly better.
 */
export function underCrossValidation(seeds: number): Experiment {
  const sizes = [3, 5, 12, 40, 400];
  const gold = sizes.flatMap((size, label) =>
    range(size).map((i) => ({ id: `${label}x${i}`, text: `${label}x${i}`, origin: USER, label: `${label}` })),
  );
  const splits = range(seeds).map((seed) => makeFolds(gold, 'classification', 3, seed));
  return (random) => {
    const centres = sizes.map(() => range(4).map(() => random.normal()));
    const side = (): Trial[] => {
      const points = new Map<Example, number[]>(
        gold.map((row) => [row, centres[Number(row.label)].map((centre) => centre + random.normal())]),
      );
      const predict = (train: Example[], held: Example[]) => {
        const classes = [...groupBy(train, ({ label }) => label!)];
        const centroids = classes.map(([, rows]) =>
          range(4).map((k) => sum(rows.map((row) => points.get(row)![k])) / rows.length),
        );
        const closeness = (point: number[]) => centroids.map((c) => -sum(c.map((x, k) => (x - point[k]) ** 2)));
        return held.map((row) => classes[argmax(closeness(points.get(row)!))][0]);
      };
      return splits.map((folds, seed) => ({
        seed,
        folds: folds.flatMap(({ held }, fold) => held.map(() => fold)),
        gold: folds.flatMap(({ held }) => held),
        predicted: folds.flatMap(({ train, held }) => predict(train, held)),
      }));
    };
    return compare('classification', side(), side());
  };
}

/** The percentage of experiments whose verdict is "helped". */
export function helpedRate(experiment: Experiment, experiments: number): number {
  const verdicts = range(experiments).map((i) => withVerdicts([experiment(new Random('simulation', i))])[0]);
  return (100 * verdicts.filter(({ outcome }) => outcome === 'helped').length) / experiments;
}
