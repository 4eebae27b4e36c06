// From a model's scores to the answers that it gives, and how those fare against the truth.
import { shortHash } from '../base/short-hash.js';
import type { Example, Prediction, Text } from '../data/example.js';
import { withValues, type Synonyms } from '../data/glossary.js';
import { accuracyOf, calibrationError, curveOf, type CurvePoint, type Judged } from '../evaluation/answering.js';
import type { TaskName } from '../spec/names.js';
import { TASKS } from '../tasks/index.js';
import { percent } from '../tasks/tally.js';
import { UNSCALED, type Calibration } from './calibration.js';
import { HEADS } from './heads/index.js';
import type { Outputs } from './model.js';

export interface Calibrated {
  task: TaskName;
  calibration?: Calibration;
  synonyms?: Synonyms;
  hashedSynonyms?: Synonyms;
}

/** A model's outputs for rows whose truth is known. */
export interface Held {
  outputs: Outputs;
  rows: readonly Example[];
}

/** Each text's likeliest answers, with calibrated probabilities and the values of mentions. */
export function likeliest(model: Calibrated, outputs: Outputs, texts: readonly Text[]): Prediction[] {
  const { task, calibration } = model;
  const parts = TASKS[task].heads.map((name) => HEADS[name].decode(outputs, texts, calibration?.[name] ?? UNSCALED));
  const values = new Map(model.hashedSynonyms ?? model.synonyms);
  const synonyms = { get: (key: string) => values.get(model.hashedSynonyms ? shortHash(key) : key) };
  return texts.map(({ text }, i) => {
    const prediction = Object.assign({}, ...parts.map((part) => part[i])) as Prediction;
    const { spans } = withValues({ text, spans: prediction.spans }, synonyms);
    return spans ? { ...prediction, spans } : prediction;
  });
}

/** Those less what the model withholds. A `threshold` takes the place of all its own rules for that. */
export function answersOf(
  model: Calibrated,
  outputs: Outputs,
  texts: readonly Text[],
  threshold?: number,
): Prediction[] {
  const { task, calibration = {} } = model;
  const least = threshold === undefined ? calibration.closeness : undefined;
  return likeliest(model, outputs, texts).map((prediction, i) => {
    const isFar = !texts[i].text.trim() || (outputs.scores.closeness?.data[i] ?? Infinity) < (least ?? -Infinity);
    return TASKS[task].heads.reduce((rest, name) => {
      const head = HEADS[name];
      const own = threshold ?? calibration[name]?.threshold ?? 0;
      const candidates = threshold !== undefined && head.widen ? head.widen(rest) : rest;
      return head.withhold(candidates, isFar && head.ofWholeText ? Infinity : own);
    }, prediction);
  });
}

/** Of the task's first head. Shares are from 0 to 100. */
export interface Assessment {
  calibrationError: number;
  curve: CurvePoint[];
  /** Only of a model that withholds answers. */
  answered?: number;
  accuracyOfAnswered?: number;
  offTopicAnswered?: number;
}

/** `offTopic` has rows with no labels. */
export function assess(model: Calibrated, parts: readonly Held[], offTopic?: Held, threshold?: number): Assessment {
  const head = HEADS[TASKS[model.task].heads[0]];
  const judge = ({ rows }: Held, predictions: Prediction[]): Judged[][] =>
    rows.map((row, i) => head.judge(row, predictions[i]));
  const givenFor = (part: Held) => judge(part, answersOf(model, part.outputs, part.rows, threshold));
  const all = parts.flatMap((part) => judge(part, likeliest(model, part.outputs, part.rows))).flat();
  const given = parts.flatMap(givenFor).flat();
  // A low threshold gives more labels than the likeliest.
  const answered = percent(given.length, Math.max(given.length, all.length));
  const withholds = threshold !== undefined || model.calibration?.target !== undefined;
  return {
    calibrationError: calibrationError(all),
    curve: curveOf(all),
    ...(withholds && { answered, accuracyOfAnswered: accuracyOf(given) }),
    ...(offTopic && {
      offTopicAnswered: percent(givenFor(offTopic).filter(({ length }) => length > 0).length, offTopic.rows.length),
    }),
  };
}
