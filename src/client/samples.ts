import { range } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { Random } from '../base/random.js';
import type { Example, Task } from '../data/example.js';
import { drawShots, makeFolds, seenInTrain } from '../data/splits.js';
import type { Command, Options } from '../spec/options.js';
import type { Sample, Source } from '../spec/run-spec.js';

const FOLDS = 3;
const DEFAULT_SEED = 1;
/** More left-over rows than this would cost time, and choose no better. */
const MOST_LEFT_OVER_DEV = { classification: 1_000, ner: 250 };

export type Parts = { train: Example[]; dev?: Example[]; test?: Example[] };
export type DrawnSample = Omit<Sample, keyof Parts> & Parts;

export interface Sampling {
  samples: DrawnSample[];
  scoredOn?: Source;
  chosenOn?: Source;
}

function requireUnseen({ train, dev, test }: DrawnSample): void {
  for (const [part, rows] of Object.entries({ dev, test })) {
    if (!rows || seenInTrain(train, rows).includes(false)) continue;
    throw new InputError(
      `No ${part} row is left: each is in ${part === 'dev' ? 'train or test' : 'train'} too. Give other rows with --${part}.`,
    );
  }
}

/**
 * Which rows train, which choose and which score. Test rows never choose: without a dev set, and with more than one
 * cell to choose from, the first seed's training rows are cross-validated for that.
 */
export function drawSamples(command: Command, task: Task, files: Parts, options: Options, choosing: boolean): Sampling {
  const seeds = range(options.seeds ?? 1).map((i) => (options.seed ?? DEFAULT_SEED) + i);
  const drawn = (options.shots?.toSorted((a, b) => a - b) ?? [null]).flatMap((shots) =>
    seeds.map((seed) => ({
      shots,
      seed,
      ...(shots ? drawShots(files.train, task, shots, seed) : { train: files.train, rest: [] }),
    })),
  );
  if (command === 'augment') return { samples: drawn.map(({ rest, ...sample }) => sample) };

  const foldsOf = ({ shots, seed, train }: DrawnSample, part: 'dev' | 'test'): DrawnSample[] =>
    makeFolds(train, task, FOLDS, seed).map((fold, i) => ({
      shots,
      seed,
      fold: i + 1,
      train: fold.train,
      [part]: fold.held,
    }));
  const leftOver = drawn.every(({ train, rest }) => seenInTrain(train, rest).includes(false));
  const scoredOn: Source = files.test ? 'test file' : leftOver ? 'left-over rows' : 'cross-validation';
  let chosenOn: Source | undefined = files.dev && 'dev file';
  if (choosing) chosenOn ??= files.test && leftOver ? 'left-over rows' : 'cross-validation';

  const samples = drawn.flatMap(({ rest, ...sample }): DrawnSample[] => {
    const spare = () => new Random(sample.seed, 'dev').shuffled(rest).slice(0, MOST_LEFT_OVER_DEV[task]);
    const dev = chosenOn === 'left-over rows' ? spare() : files.dev;
    const scored =
      scoredOn === 'cross-validation' ? foldsOf(sample, 'test') : [{ ...sample, test: files.test ?? rest }];
    // A text that is also a test row does not choose.
    return scored.map((each) => ({ ...each, dev: dev && withoutSeen(each.test!, dev) }));
  });
  if (chosenOn === 'cross-validation' && scoredOn !== chosenOn) {
    try {
      samples.push(...foldsOf(drawn[drawn.length - seeds.length], 'dev'));
    } catch (error) {
      // With one row a class nothing can be held out. The comparison still stands, with no choice of best.
      if (!(error instanceof InputError)) throw error;
      chosenOn = undefined;
    }
  }
  samples.forEach(requireUnseen);
  return { samples, scoredOn, chosenOn };
}

function withoutSeen(others: Example[], rows: Example[]): Example[] {
  const seen = seenInTrain(others, rows);
  return rows.filter((_, i) => !seen[i]);
}
