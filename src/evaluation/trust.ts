// Fits a model's calibration and thresholds on held-out rows, and measures them on rows that did not fit them.
import { range, sum } from '../base/collections.js';
import type { Prediction } from '../data/example.js';
import { kFold } from '../data/splits.js';
import { TASKS } from '../data/tasks/index.js';
import { percent } from '../data/tasks/tally.js';
import type { TaskName } from '../data/tasks/task.js';
import { answersOf, likeliest, type Calibrated } from '../inference/answers.js';
import { DECODERS, type Calibration } from '../inference/decoders.js';
import { outputsFor } from '../inference/outputs.js';
import {
  accuracyOf,
  calibrationError,
  closenessFor,
  countDisputed,
  curveOf,
  thresholdFor,
  type CurvePoint,
} from './answering.js';
import { CALIBRATORS, type Held } from './calibration.js';

/** Without test rows, the held-out rows are cut into this many parts. Each is measured under the fit of the others. */
const CROSS_FITS = 5;

export interface Calibrating {
  task: TaskName;
  held: readonly Held[];
  /** The accuracy at which the model should answer. */
  target?: number;
  /** Rows with no labels, which it should not answer. */
  offTopic?: Held;
}

export interface Fitted {
  calibration: Calibration;
  /** The held-out rows that it was fitted on. */
  rows: number;
  /** If those could not show that the target is reached: about how many more would. */
  moreRows?: number;
  /** How many of them it was sure of another answer for, if any. */
  disputed?: number;
}

/** Of the task's first head. Shares are from 0 to 100. */
export interface Assessment {
  calibrationError: number;
  curve: CurvePoint[];
  /** Only of a model that abstains. */
  answered?: number;
  accuracyOfAnswered?: number;
  offTopicAnswered?: number;
}

export const heldFor = ({ outputs, rows }: Held, isKept: (row: number) => boolean): Held => ({
  outputs: outputsFor(outputs, rows, isKept),
  rows: rows.filter((_, i) => isKept(i)),
});

const closenessIn = (parts: readonly Held[]) =>
  parts.flatMap(({ outputs }) => [...(outputs.scores.closeness?.data ?? [])]);

export function fitCalibration({ task, held, target, offTopic }: Calibrating): Fitted {
  const fitted: Fitted = { calibration: { target }, rows: sum(held.map(({ rows }) => rows.length)) };
  for (const name of TASKS[task].heads) {
    const scaling = CALIBRATORS[name].calibrate(held);
    fitted.calibration[name] = scaling;
    const byRow = held.flatMap(({ outputs, rows }) =>
      DECODERS[name]
        .decode(outputs, rows, scaling)
        .map((prediction, i) => CALIBRATORS[name].judge(rows[i], prediction)),
    );
    fitted.disputed ||= countDisputed(byRow) || undefined;
    if (target === undefined) continue;
    const answers = byRow.flat();
    const { threshold, lacking } = thresholdFor(answers, target);
    scaling.threshold = threshold;
    if (lacking) fitted.moreRows ??= Math.ceil((lacking * (fitted.rows + 1)) / (answers.length + 1));
  }
  if (target !== undefined)
    fitted.calibration.closeness = closenessFor(closenessIn(held), closenessIn(offTopic ? [offTopic] : []), target);
  return fitted;
}

/** A model with the rows that it is measured on. */
export interface Measured {
  model: Calibrated;
  held: readonly Held[];
  offTopic?: Held;
}

/** The figures over all the parts together. A `threshold` takes the place of the models' own. */
export function assess(parts: readonly Measured[], threshold?: number): Assessment {
  const [{ model: first }] = parts;
  const calibrator = CALIBRATORS[TASKS[first.task].heads[0]];
  const judge = ({ rows }: Held, predictions: Prediction[]) =>
    rows.map((row, i) => calibrator.judge(row, predictions[i]));
  const givenBy = (model: Calibrated, held: Held) => judge(held, answersOf(model, held.outputs, held.rows, threshold));
  const scored = parts.flatMap(({ model, held }) => held.map((each) => ({ model, each })));
  const all = scored.flatMap(({ model, each }) => judge(each, likeliest(model, each.outputs, each.rows))).flat();
  const given = scored.flatMap(({ model, each }) => givenBy(model, each)).flat();
  const strays = parts.flatMap(({ model, offTopic }) => (offTopic ? givenBy(model, offTopic) : []));
  // A low threshold gives more labels than the likeliest.
  const answered = percent(given.length, Math.max(given.length, all.length));
  const abstains = threshold !== undefined || first.calibration?.target !== undefined;
  return {
    calibrationError: calibrationError(all),
    curve: curveOf(all),
    ...(abstains && { answered, accuracyOfAnswered: accuracyOf(given) }),
    ...(strays.length > 0 && {
      offTopicAnswered: percent(strays.filter(({ length }) => length > 0).length, strays.length),
    }),
  };
}

/** Each part of the held-out rows and of the off-topic texts, under the calibration that the other parts give. */
export function crossFit(calibrating: Calibrating): Measured[] {
  const { task, held, offTopic } = calibrating;
  const split = (whole: Held, seed: number, part: number) => {
    const own = new Set(kFold(range(whole.rows.length), CROSS_FITS, seed).at(part)?.held);
    return { own: heldFor(whole, (i) => own.has(i)), others: heldFor(whole, (i) => !own.has(i)) };
  };
  return range(CROSS_FITS).map((part) => {
    const rows = held.map((each, i) => split(each, i, (part + i) % CROSS_FITS));
    const strays = offTopic && split(offTopic, 0, part);
    const { calibration } = fitCalibration({
      ...calibrating,
      held: rows.map(({ others }) => others),
      offTopic: strays?.others,
    });
    return { model: { task, calibration }, held: rows.map(({ own }) => own), offTopic: strays?.own };
  });
}
