// Which method gives a run's final model. A few rows choose worse than general experience does, so the tables' ranks decide
// unless rows clearly favour another method.
import { augmenterFor } from '../../augmenters/index.js';
import { compare, type Trial } from '../../evaluation/compare.js';
import { MODELS } from '../../models/index.js';
import { isMethod, type MethodIndex } from '../../pipelines/cells.js';
import type { RunSpec } from '../../pipelines/spec.js';

export interface Rival extends MethodIndex {
  /** Its predictions for the rows that choose, and its score on them. */
  choosing?: { trials: Trial[]; score: number };
}

const scoreOf = ({ choosing }: Rival) => choosing?.score ?? -1;

/** Negative if `a` is better in general than `b`. */
export function byRank({ task, models, augmenters }: Pick<RunSpec, 'task' | 'models' | 'augmenters'>) {
  const model = (at: MethodIndex) => MODELS[models[at.model].name].rank;
  const augmenter = (at: MethodIndex) => augmenterFor(augmenters[at.augmenter].name, task).rank;
  return (a: MethodIndex, b: MethodIndex) => model(b) - model(a) || augmenter(b) - augmenter(a);
}

const withoutFold = (fold: number) => (trial: Trial) => {
  const isKept = (_: unknown, i: number) => trial.folds![i] !== fold;
  return { seed: trial.seed, gold: trial.gold.filter(isKept), predicted: trial.predicted.filter(isKept) };
};

/** The best, and the method that it beat if rows overruled the ranks. */
export function chooseBest<Each extends Rival>(spec: RunSpec, all: Each[]): { best: Each; overruled?: Each } {
  if (spec.recipe) return { best: all.find((each) => isMethod(each, spec.recipe)) ?? all[0] };
  const byScore = all.toSorted((a, b) => scoreOf(b) - scoreOf(a));
  // Of equal ranks, such as a grid's variants, the better score comes first.
  // Where the rows that choose also score, the score may settle no tie.
  const isScored = spec.chosenOn === 'cross-validation' && spec.scoredOn === spec.chosenOn;
  const [usual] = (isScored ? all : byScore).toSorted(byRank(spec));
  const [top] = byScore;
  if (top === usual || !top.choosing || !usual.choosing) return { best: usual };
  const seeds = new Set(usual.choosing.trials.map(({ seed }) => seed));
  const isComparable = top.choosing.trials.some(({ seed }) => seeds.has(seed));
  const beats = (view: (trial: Trial) => Trial) =>
    compare(spec.task, usual.choosing!.trials.map(view), top.choosing!.trials.map(view)).low > 0;
  // A fold's rows may score only the method that the other folds would choose too.
  const folds = isScored ? [...new Set(top.choosing.trials.flatMap((trial) => trial.folds ?? []))] : [];
  const isClear = isComparable && beats((trial) => trial) && folds.every((fold) => beats(withoutFold(fold)));
  return isClear ? { best: top, overruled: usual } : { best: usual };
}
