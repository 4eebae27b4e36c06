// From a model's scores to the answers that it gives.
import { shortHash } from '../base/hash.js';
import type { Prediction, Text } from '../data/example.js';
import { withValues, type Synonyms } from '../data/glossary.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { decode, DECODERS } from './decoders.js';
import type { Outputs } from './outputs.js';
import { featuresOf, withinScope, type ScopedCalibration } from './scope.js';

export interface Calibrated {
  task: TaskName;
  calibration?: ScopedCalibration;
  synonyms?: Synonyms;
  hashedSynonyms?: Synonyms;
}

function scoped(model: Calibrated, outputs: Outputs, texts: readonly Text[]) {
  const scope = model.calibration?.scope;
  const values = new Map(model.hashedSynonyms ?? model.synonyms);
  const synonyms = { get: (key: string) => values.get(model.hashedSynonyms ? shortHash(key) : key) };
  return decode(model.task, outputs, texts, model.calibration ?? {}).map((prediction, i) => {
    const { spans } = withValues({ text: texts[i].text, spans: prediction.spans }, synonyms);
    const valued = spans ? { ...prediction, spans } : prediction;
    return scope ? withinScope(scope, featuresOf(outputs, i, valued), valued) : { prediction: valued, isOut: false };
  });
}

/** Each text's likeliest answers, with calibrated probabilities and the values of mentions. */
export const likeliest = (model: Calibrated, outputs: Outputs, texts: readonly Text[]): Prediction[] =>
  scoped(model, outputs, texts).map(({ prediction }) => prediction);

/** Those less the ones on which the model abstains. A `threshold` takes the place of all its own rules for that. */
export function answersOf(
  model: Calibrated,
  outputs: Outputs,
  texts: readonly Text[],
  threshold?: number,
): Prediction[] {
  const { task, calibration = {} } = model;
  return scoped(model, outputs, texts).map(({ prediction, isOut }, i) => {
    const isRemote = (outputs.scores.closeness?.data[i] ?? Infinity) < (calibration.closeness ?? -Infinity);
    const isFar = !texts[i].text.trim() || (threshold === undefined && (isOut || isRemote));
    return TASKS[task].heads.reduce((rest, name) => {
      const head = DECODERS[name];
      const own = threshold ?? calibration[name]?.threshold ?? 0;
      const candidates = threshold !== undefined && head.widen ? head.widen(rest) : rest;
      return head.abstain(candidates, isFar && head.ofWholeText ? Infinity : own);
    }, prediction);
  });
}
