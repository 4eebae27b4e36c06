// Which method a run hands over. A few rows choose worse than general experience does, so the tables' ranks decide
// unless rows clearly favour another method.
import { augmenterFor } from '../augmenters/index.js';
import { compare, type Trial } from '../evaluation/compare.js';
import { MODELS } from '../models/index.js';
import type { MethodIndex } from '../spec/cells.js';
import type { RunSpec } from '../spec/run-spec.js';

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

/** The best, and the method that it beat if rows overruled the ranks. */
export function chooseBest<Each extends Rival>(spec: RunSpec, all: Each[]): { best: Each; overruled?: Each } {
  const byScore = all.toSorted((a, b) => scoreOf(b) - scoreOf(a));
  // Of equal ranks, such as a grid's variants, the better score comes first.
  const [usual] = byScore.toSorted(byRank(spec));
  const [top] = byScore;
  if (top === usual || !top.choosing || !usual.choosing) return { best: usual };
  const seeds = new Set(usual.choosing.trials.map(({ seed }) => seed));
  const isComparable = top.choosing.trials.some(({ seed }) => seeds.has(seed));
  const isClear = isComparable && compare(spec.task, usual.choosing.trials, top.choosing.trials).low > 0;
  return isClear ? { best: top, overruled: usual } : { best: usual };
}
