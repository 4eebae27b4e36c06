// From a model's scores to the answers that it gives.
import { shortHash } from '../base/hash.js';
import type { Prediction, Text } from '../data/example.js';
import { withValues, type Synonyms } from '../data/glossary.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { decode, DECODERS, type Calibration } from './decoders.js';
import type { Outputs } from './outputs.js';

export interface Calibrated {
  task: TaskName;
  calibration?: Calibration;
  synonyms?: Synonyms;
  hashedSynonyms?: Synonyms;
}

/** Each text's likeliest answers, with calibrated probabilities and the values of mentions. */
export function likeliest(model: Calibrated, outputs: Outputs, texts: readonly Text[]): Prediction[] {
  const values = new Map(model.hashedSynonyms ?? model.synonyms);
  const synonyms = { get: (key: string) => values.get(model.hashedSynonyms ? shortHash(key) : key) };
  return decode(model.task, outputs, texts, model.calibration ?? {}).map((prediction, i) => {
    const { spans } = withValues({ text: texts[i].text, spans: prediction.spans }, synonyms);
    return spans ? { ...prediction, spans } : prediction;
  });
}

/** Those less the ones on which the model abstains. A `threshold` takes the place of all its own rules for that. */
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
      const head = DECODERS[name];
      const own = threshold ?? calibration[name]?.threshold ?? 0;
      const candidates = threshold !== undefined && head.widen ? head.widen(rest) : rest;
      return head.abstain(candidates, isFar && head.ofWholeText ? Infinity : own);
    }, prediction);
  });
}
