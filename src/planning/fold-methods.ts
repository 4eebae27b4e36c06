// Beside a test set, folds only calibrate the best method and check that it is the best. A few rows seldom overrule the
// ranks, so a rival is cross-validated only where that costs little or can decide.
import type { Options } from '../options/index.js';
import { isMethod, methodsOf, type MethodIndex } from '../spec/cells.js';
import type { RunSpec } from '../spec/run-spec.js';
import { byRank } from '../tracking/best.js';
import { sampleSeconds } from './estimate.js';
import type { DrawnSample } from './samples.js';

/** A rival is cheap at this share of the best method's cost, or at this many seconds. */
const CHEAP = { share: 0.25, seconds: 3 };
/** A fold that holds this many rows can tell the methods that a user has named apart. */
const DECIDING_ROWS = 300;

type Methods = Pick<RunSpec, 'command' | 'task' | 'models' | 'augmenters' | 'student'>;

export function withFoldMethods(spec: Methods, sample: DrawnSample, options: Options): DrawnSample {
  if (!sample.fold || sample.test) return sample;
  if (sample.dev!.length >= DECIDING_ROWS && (options.model ?? options.augmenter)) return sample;
  const all = methodsOf(spec);
  const [usual] = all.toSorted(byRank(spec));
  const cost = (at: MethodIndex) => sampleSeconds(spec, { ...sample, methods: [at] }, options);
  const budget = Math.max(CHEAP.seconds, CHEAP.share * cost(usual));
  const needsFold = sample.fold === 1 || options.targetAccuracy !== undefined;
  const methods = all.filter(
    (at) => byRank(spec)(at, usual) === 0 || cost(at) <= budget || (isMethod(at, spec.student) && needsFold),
  );
  return methods.length < all.length ? { ...sample, methods } : sample;
}
