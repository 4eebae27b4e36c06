// Which rows train, which choose and calibrate, and which score.
import { claim, range } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { Random } from '../../base/random.js';
import { namesIn, textKey, type Example } from '../../data/example.js';
import { LIMITS } from '../../data/limits.js';
import { drawShots, makeFolds, rowsByClass, withoutSeen } from '../../data/splits.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Sample, Split } from '../../pipelines/spec.js';
import type { PersonalValues } from '../../privacy/personal-values.js';
import { withStandIns } from '../../privacy/stand-ins.js';
import type { Options } from '../options/index.js';

export const FOLDS = 3;
const DEFAULT_SEED = 1;
/** In held-out labels or mentions. */
const ENOUGH = { toCalibrate: 120, forThreshold: 2_000 };

export const NO_UNLABELLED =
  'This augmenter needs --unlabelled FILE, or rows that --shots leaves over and that are not the test rows.';

type Parts = { train: Example[]; dev?: Example[]; test?: Example[]; unlabelled?: string[] };
type OutOfScopeRows = Partial<Omit<Parts, 'unlabelled'>> & { labels: string[] };
/** With the personal values of all the run's files, and their rows that should get no answer. */
export type Files = Parts & { personal?: PersonalValues; outOfScope?: OutOfScopeRows };
export type DrawnSample = Omit<Sample, keyof Parts> & Parts;

export interface Sampling {
  samples: DrawnSample[];
  /** The largest sample of the first seed, whole. */
  final?: DrawnSample;
  scoredOn?: Split;
  chosenOn?: Split;
}

export interface Needs {
  /** There is more than one cell to choose from. */
  choosing: boolean;
  /** The rows that stand for classes with none. Every sample trains on them. */
  classRows: Example[];
  /** Without a file of them, the left-over rows serve as unlabelled texts. */
  unlabelled?: boolean;
}

/** It stops at the first, since a grid asks this of every sample. */
export function hasUnseen(train: Example[], rows: Example[]): boolean {
  const own = new Set(train.map(({ text }) => textKey(text)));
  return rows.some(({ text }) => !own.has(textKey(text)));
}

export function requireUnseen({ train, dev, test }: DrawnSample): void {
  for (const [part, rows] of Object.entries({ dev, test })) {
    if (!rows || hasUnseen(train, rows)) continue;
    throw new InputError(
      `No ${part} row is left: each is in ${part === 'dev' ? 'train or test' : 'train'} too. Give other rows with --${part}.`,
    );
  }
}

/** A sample for each size and seed, the smallest first, with the rows that it leaves over. */
export function drawAll(task: TaskName, files: Files, options: Options): (DrawnSample & { rest: Example[] })[] {
  const seeds = range(options.seeds ?? 1).map((i) => (options.seed ?? DEFAULT_SEED) + i);
  const sizes = (options.shots ?? ['all']).map((shots) => (shots === 'all' ? Infinity : shots)).sort((a, b) => a - b);
  return sizes.flatMap((shots) =>
    seeds.map((seed) => {
      if (shots === Infinity) return { shots: null, seed, train: files.train, rest: [] };
      const { train, rest } = drawShots(files.train, task, shots, seed);
      const classSizes = Array.from(rowsByClass(train, task).values(), ({ length }) => length);
      return { shots, seed, train, rest, ...(rest.length === 0 && { available: Math.max(...classSizes) }) };
    }),
  );
}

/** Dev rows from those that are left over. If those are `shared` with the unlabelled texts, at most half. */
export function devRowsFrom(task: TaskName, rest: Example[], seed: number, shared?: boolean): Example[] {
  const most = Math.min(TASKS[task].mostDevRows, Math.ceil(rest.length / (shared ? 2 : 1)));
  return new Random(seed, 'dev').shuffled(rest).slice(0, most);
}

/** The sample with distinct unlabelled texts, none of which is among its rows. Without a file, they are `leftOver`. */
export function withUnlabelled(sample: DrawnSample, files: Files, leftOver?: Example[]): DrawnSample {
  const texts = files.unlabelled ?? leftOver?.map(({ text }) => text);
  if (!texts) return sample;
  const taken = new Set([sample.train, sample.dev ?? [], sample.test ?? []].flat().map(({ text }) => textKey(text)));
  const fresh = texts.filter((text) => claim(taken, textKey(text)));
  if (fresh.length === 0)
    throw new InputError(
      'No unlabelled text is left: each is a training, dev or test row too. Give others with --unlabelled.',
    );
  const drawn = new Random(sample.seed, 'unlabelled').shuffled(fresh).slice(0, LIMITS.unlabelled);
  // They become new rows, so they get stand-ins.
  const rows = withStandIns(
    drawn.map((text) => ({ text })),
    files.personal,
  );
  return { ...sample, unlabelled: rows.map(({ text }) => text) };
}

/** The folds of a sample, whose held-out rows are their `part`. */
export function foldsOf(
  task: TaskName,
  whole: DrawnSample,
  classRows: Example[],
  part: 'dev' | 'test',
  count = FOLDS,
): DrawnSample[] {
  const { shots, available, seed, unlabelled, dev } = whole;
  return makeFolds(whole.train, task, count, seed).map(({ train, held }, i) => ({
    ...{ shots, available, seed, unlabelled },
    fold: i + 1,
    train: [...train, ...classRows],
    dev: dev && withoutSeen(held, dev),
    [part]: held,
  }));
}

/** Folds beside a test set. With one row a class there are none, and the model goes uncalibrated. */
export function calibrationFolds(
  task: TaskName,
  whole: DrawnSample,
  classRows: Example[],
  count = FOLDS,
): DrawnSample[] {
  try {
    return foldsOf(task, whole, classRows, 'dev', count);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** The first folds that hold enough labels or mentions to calibrate on. A threshold needs more. */
export function enoughOf(folds: DrawnSample[], { targetAccuracy }: Options): DrawnSample[] {
  const before = (fold: number) =>
    folds.slice(0, fold).flatMap(({ dev, test }) => (dev ?? test)!.flatMap(namesIn)).length;
  return folds.filter((_, i) => before(i) < (targetAccuracy === undefined ? ENOUGH.toCalibrate : ENOUGH.forThreshold));
}
