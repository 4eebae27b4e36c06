// Fits a model's calibration and thresholds on held-out rows, and measures them on rows that did not fit them.
import { range, sum } from '../base/collections.js';
import type { Example, Prediction } from '../data/example.js';
import { kFold } from '../data/splits.js';
import { TASKS } from '../data/tasks/index.js';
import { percent } from '../data/tasks/tally.js';
import type { HeadName, TaskName } from '../data/tasks/task.js';
import { answersOf, likeliest, type Calibrated } from '../inference/answers.js';
import { outputsFor } from '../inference/outputs.js';
import { featuresOf, type ScopedCalibration } from '../inference/scope.js';
import { accuracyOf, calibrationError, closenessFor, curveOf, thresholdFor, type CurvePoint } from './answering.js';
import { CALIBRATORS, type Held } from './calibration.js';
import { fitScope } from './fit-scope.js';

/** Without test rows, the held-out rows are cut into this many parts. Each is measured under the fit of the others. */
const CROSS_FITS = 5;
/** With no target, the share of the off-topic texts that the least closeness should shut out. */
const SHUT_OUT = 50;

/** Texts that a model never learnt from. */
export interface Unseen {
  /** Rows with a label. */
  held: readonly Held[];
  /** The rows of the same sample that should get no answer. */
  outOfScope?: readonly Held[];
  /** Other such texts, of which nobody knows how common they are. */
  offTopic?: readonly Held[];
}

export interface Calibrating extends Unseen {
  task: TaskName;
  /** The accuracy at which the model should answer. */
  target?: number;
  /** Unlabelled texts of the traffic. */
  traffic?: readonly Held[];
  /** The share of the traffic that is taken to be out of scope, if nothing shows it. */
  assumed?: number;
}

export interface Fitted {
  calibration: ScopedCalibration;
  /** The held-out rows that it was fitted on. */
  rows: number;
  /** If those could not show that the target is reached: about how many more would. */
  moreRows?: number;

  /** The share of out-of-scope texts that it expects, from 0 to 100, and what that is known from. */
  outOfScope?: { share: number; from: 'dev' | 'unlabelled' | 'assumption' };
}

/** Of the task's first head. Shares are from 0 to 100, and an answer to an out-of-scope row is wrong. */
export interface Assessment {
  calibrationError: number;
  curve: CurvePoint[];
  /** Only of a model that abstains. */
  answered?: number;
  accuracyOfAnswered?: number;
  /** The rest only with out-of-scope rows. The share of those that get an answer. */
  offTopicAnswered?: number;
  /** The share of the other rows that get an answer, and of those whose likeliest answer is right. */
  inScopeAnswered?: number;
  inScopeAccuracy?: number;
  /** Of all rows. Silence is right for those out of scope alone. */
  overallAccuracy?: number;
}

export const heldFor = ({ outputs, rows }: Held, isKept: (row: number) => boolean): Held => ({
  outputs: outputsFor(outputs, rows, isKept),
  rows: rows.filter((_, i) => isKept(i)),
});

const closenessIn = (parts: readonly Held[]) =>
  parts.flatMap(({ outputs }) => [...(outputs.scores.closeness?.data ?? [])]);

const featuresIn = (model: Calibrated, parts: readonly Held[]) =>
  parts.flatMap(({ outputs, rows }) => likeliest(model, outputs, rows).map((each, i) => featuresOf(outputs, i, each)));

/** Each row's likeliest answers of one head. */
const judgedIn = (model: Calibrated, head: HeadName, parts: readonly Held[]) =>
  parts.flatMap(({ outputs, rows }) =>
    likeliest(model, outputs, rows).map((prediction, i) => CALIBRATORS[head].judge(rows[i], prediction)),
  );

function scopeFor(model: Calibrated, { held, outOfScope = [], traffic = [], assumed }: Calibrating) {
  if (held.length === 0 || (assumed === undefined && outOfScope.length + traffic.length === 0)) return undefined;
  const evidence = {
    inScope: featuresIn(model, held),
    outOfScope: featuresIn(model, outOfScope),
    traffic: featuresIn(model, traffic),
  };
  const found = fitScope({ ...evidence, assumed, labels: held[0].outputs.labels.length });
  const unlabelled = evidence.traffic.length > 0 ? 'unlabelled' : 'assumption';
  return found && ({ ...found, from: evidence.outOfScope.length > 0 ? 'dev' : unlabelled } as const);
}

export function fitCalibration(calibrating: Calibrating): Fitted {
  const { task, held, target, outOfScope = [], offTopic = [], assumed } = calibrating;
  const { heads } = TASKS[task];
  const calibration: ScopedCalibration = { target };
  const model = { task, calibration };
  const fitted: Fitted = { calibration, rows: sum(held.map(({ rows }) => rows.length)) };
  for (const name of heads) calibration[name] = CALIBRATORS[name].calibrate(held);

  const found = scopeFor(model, calibrating);
  calibration.scope = found?.scope;
  fitted.outOfScope = found && { share: 100 * found.share, from: found.from };
  // A labelled sample shows better than the off-topic texts how much silence pays.
  const shutOut = found?.from === 'dev' ? [] : closenessIn(offTopic);
  if ((target ?? assumed) !== undefined)
    calibration.closeness = closenessFor(closenessIn(held), shutOut, target ?? SHUT_OUT);
  if (target === undefined) return fitted;

  for (const name of heads) {
    const answers = judgedIn(model, name, [...held, ...outOfScope]).flat();
    const { threshold, lacking } = thresholdFor(answers, target);
    calibration[name]!.threshold = threshold;
    if (lacking) fitted.moreRows ??= Math.ceil((lacking * (fitted.rows + 1)) / (answers.length + 1));
  }
  return fitted;
}

/** A model with the rows that it is measured on. */
export interface Measured extends Unseen {
  model: Calibrated;
}

export const abstains = ({ calibration }: Calibrated) =>
  (calibration?.target ?? calibration?.scope ?? calibration?.closeness) !== undefined;

/** The figures over all the parts together. A `threshold` takes the place of the models' own. */
export function assess(parts: readonly Measured[], threshold?: number): Assessment {
  const [{ model: first }] = parts;
  const task = TASKS[first.task];
  const outcomesOf = (kind: keyof Unseen) =>
    parts.flatMap(({ model, [kind]: some = [] }) =>
      some.flatMap(({ outputs, rows }) => {
        const given = answersOf(model, outputs, rows, threshold);
        return likeliest(model, outputs, rows).map((best, i) => ({ row: rows[i], best, given: given[i] }));
      }),
    );
  const inScope = outcomesOf('held');
  const outOfScope = outcomesOf('outOfScope');
  const strays = outOfScope.length > 0 ? outOfScope : outcomesOf('offTopic');
  const sample = [...inScope, ...outOfScope];

  type Outcome = (typeof sample)[number];
  const { judge } = CALIBRATORS[task.heads[0]];
  const all = sample.flatMap(({ row, best }) => judge(row, best));
  const given = sample.flatMap(({ row, given: answer }) => judge(row, answer));
  const countAnswered = (some: Outcome[]) => some.filter((each) => judge(each.row, each.given).length > 0).length;
  const isRight = (row: Example, prediction: Prediction) => {
    const { gold, predicted, correct } = task.match(row, prediction);
    return correct.length === Math.max(gold.length, predicted.length);
  };
  const countRight = (answer: 'best' | 'given') => inScope.filter((each) => isRight(each.row, each[answer])).length;
  return {
    calibrationError: calibrationError(all),
    curve: curveOf(all),
    ...((threshold !== undefined || abstains(first)) && {
      // A low threshold gives more labels than the likeliest.
      answered: percent(given.length, Math.max(given.length, all.length)),
      accuracyOfAnswered: accuracyOf(given),
    }),
    ...(strays.length > 0 && { offTopicAnswered: percent(countAnswered(strays), strays.length) }),
    ...(outOfScope.length > 0 && {
      inScopeAnswered: percent(countAnswered(inScope), inScope.length),
      inScopeAccuracy: percent(countRight('best'), inScope.length),
      overallAccuracy: percent(countRight('given') + outOfScope.length - countAnswered(outOfScope), sample.length),
    }),
  };
}

/** Each part of the unseen texts, under the calibration that the other parts give. */
export function crossFit(calibrating: Calibrating): Measured[] {
  const { task, held, outOfScope = [], offTopic = [] } = calibrating;
  return range(CROSS_FITS).map((part) => {
    const side = (isOwn: boolean): Unseen => {
      const of = (whole: Held, seed: number) => {
        const own = new Set(kFold(range(whole.rows.length), CROSS_FITS, seed).at((part + seed) % CROSS_FITS)?.held);
        return heldFor(whole, (i) => own.has(i) === isOwn);
      };
      return { held: held.map(of), outOfScope: outOfScope.map(of), offTopic: offTopic.map(of) };
    };
    const { calibration } = fitCalibration({ ...calibrating, ...side(false) });
    return { model: { task, calibration }, ...side(true) };
  });
}
