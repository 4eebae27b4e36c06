import { claim, range } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { Random } from '../base/random.js';
import { namesIn, textKey, type Example } from '../data/example.js';
import { LIMITS } from '../data/limits.js';
import { withStandIns, type PersonalValues } from '../data/personal-data.js';
import { drawShots, makeFolds, rowsByClass, seenInTrain } from '../data/splits.js';
import type { Options } from '../options/index.js';
import type { Command, TaskName } from '../spec/names.js';
import type { Sample, Split } from '../spec/run-spec.js';
import { TASKS } from '../tasks/index.js';

const FOLDS = 3;
const DEFAULT_SEED = 1;
const ENOUGH = { toCalibrate: 120, forThreshold: 2_000 };
export type Parts = { train: Example[]; dev?: Example[]; test?: Example[]; unlabelled?: string[] };
/** With the personal values of all the run's files. */
export type Files = Parts & { personal?: PersonalValues };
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
function hasUnseen(train: Example[], rows: Example[]): boolean {
  const own = new Set(train.map(({ text }) => textKey(text)));
  return rows.some(({ text }) => !own.has(textKey(text)));
}

function requireUnseen({ train, dev, test }: DrawnSample): void {
  for (const [part, rows] of Object.entries({ dev, test })) {
    if (!rows || hasUnseen(train, rows)) continue;
    throw new InputError(
      `No ${part} row is left: each is in ${part === 'dev' ? 'train or test' : 'train'} too. Give other rows with --${part}.`,
    );
  }
}

function withoutSeen(others: Example[], rows: Example[]): Example[] {
  const seen = seenInTrain(others, rows);
  return rows.filter((_, i) => !seen[i]);
}

/** The sample with distinct texts drawn from `texts`, none of which is among its own rows or the `held` ones. */
function withUnlabelled(sample: DrawnSample, texts: string[], held: Example[], personal?: PersonalValues): DrawnSample {
  const taken = new Set([...sample.train, ...(sample.dev ?? []), ...held].map(({ text }) => textKey(text)));
  const fresh = texts.filter((text) => claim(taken, textKey(text)));
  if (fresh.length === 0)
    throw new InputError(
      'No unlabelled text is left: each is a training, dev or test row too. Give others with --unlabelled.',
    );
  const drawn = new Random(sample.seed, 'unlabelled').shuffled(fresh).slice(0, LIMITS.unlabelled);
  // They become new rows, so they get stand-ins.
  const rows = withStandIns(
    drawn.map((text) => ({ text })),
    personal,
  );
  return { ...sample, unlabelled: rows.map(({ text }) => text) };
}

function draw(rows: Example[], task: TaskName, shots: number, seed: number): DrawnSample & { rest: Example[] } {
  const { train, rest } = drawShots(rows, task, shots, seed);
  const sizes = Array.from(rowsByClass(train, task).values(), ({ length }) => length);
  return { shots, seed, train, rest, ...(rest.length === 0 && { available: Math.max(...sizes) }) };
}

/** The first folds that hold enough labels or mentions to calibrate on. A threshold needs all that there are. */
function enoughOf(folds: DrawnSample[], { targetAccuracy }: Options): DrawnSample[] {
  const before = (fold: number) => folds.slice(0, fold).flatMap(({ dev }) => dev!.flatMap(namesIn)).length;
  return folds.filter((_, i) => before(i) < (targetAccuracy === undefined ? ENOUGH.toCalibrate : ENOUGH.forThreshold));
}

/**
 * Which rows train, which choose and calibrate, and which score. Test rows only score: without a dev set, the first
 * seed's training rows are cross-validated for the rest.
 */
export function drawSamples(command: Command, task: TaskName, files: Files, options: Options, needs: Needs): Sampling {
  const seeds = range(options.seeds ?? 1).map((i) => (options.seed ?? DEFAULT_SEED) + i);
  const sizes = (options.shots ?? ['all']).map((shots) => (shots === 'all' ? Infinity : shots)).sort((a, b) => a - b);
  const drawn = sizes.flatMap((size) =>
    seeds.map((seed) =>
      size === Infinity ? { shots: null, seed, train: files.train, rest: [] } : draw(files.train, task, size, seed),
    ),
  );
  const leftOver = drawn.every(({ train, rest }) => hasUnseen(train, rest));
  const hidesLabels = needs.unlabelled && !files.unlabelled;
  if (hidesLabels && !(leftOver && (files.test || command === 'augment'))) {
    throw new InputError(
      'This augmenter needs --unlabelled FILE, or rows that --shots leaves over and that are not the test rows.',
    );
  }
  const scoredOn: Split = files.test ? 'test file' : leftOver ? 'left-over rows' : 'cross-validation';
  let heldOut: Split | undefined = files.dev && 'dev file';
  if (command === 'run') heldOut ??= files.test && leftOver ? 'left-over rows' : 'cross-validation';

  const ownDev = files.dev && withoutSeen(files.test ?? [], files.dev);
  const finalAt = drawn.length - seeds.length;
  const wholes = drawn.map(({ rest, ...sample }, i): DrawnSample => {
    const test = command === 'run' && scoredOn === 'left-over rows' ? rest : files.test;
    const most = Math.min(TASKS[task].mostDevRows, Math.ceil(rest.length / (hidesLabels ? 2 : 1)));
    const isHeld = heldOut === 'left-over rows' && (needs.choosing || i === finalAt);
    const dev = isHeld ? new Random(sample.seed, 'dev').shuffled(rest).slice(0, most) : ownDev;
    // A text that is also a test row does not choose.
    const whole = {
      ...sample,
      train: [...sample.train, ...needs.classRows],
      test,
      dev: dev && test && (dev !== ownDev || test === rest) ? withoutSeen(test, dev) : dev,
    };
    const texts = hidesLabels ? rest.map(({ text }) => text) : files.unlabelled;
    return texts ? withUnlabelled(whole, texts, test ?? [], files.personal) : whole;
  });
  if (command === 'augment') return { samples: wholes };

  const foldsOf = (
    { shots, available, seed, train, unlabelled, dev }: DrawnSample,
    part: 'dev' | 'test',
  ): DrawnSample[] =>
    makeFolds(train, task, FOLDS, seed).map(({ train, held }, i) => ({
      shots,
      available,
      seed,
      fold: i + 1,
      train: [...train, ...needs.classRows],
      unlabelled,
      dev: dev && withoutSeen(held, dev),
      [part]: held,
    }));
  const final = wholes[finalAt];
  if (files.train.length === 0 && !files.test) return { samples: [], final };
  const samples = scoredOn === 'cross-validation' ? wholes.flatMap((whole) => foldsOf(whole, 'test')) : [...wholes];
  if (heldOut === 'cross-validation' && scoredOn !== heldOut) {
    try {
      samples.push(...enoughOf(foldsOf(final, 'dev'), options));
    } catch (error) {
      // With one row a class nothing can be held out. The comparison still stands, with no choice of best.
      if (!(error instanceof InputError)) throw error;
      heldOut = undefined;
    }
  }
  samples.forEach(requireUnseen);
  return {
    samples,
    final: { ...final, test: undefined },
    scoredOn,
    chosenOn: needs.choosing || files.dev ? heldOut : undefined,
  };
}
