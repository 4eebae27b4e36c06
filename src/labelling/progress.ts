// How good the model is, and whether more labels still pay. Only rows that were not chosen, and that the model has not
// learnt from, measure it.
import type { Example } from '../data/example.js';
import { percent } from '../data/tasks/tally.js';
import type { TaskName } from '../data/tasks/task.js';
import { estimateOf, type Estimate } from '../evaluation/estimate.js';
import { annotationKey } from './answer.js';
import type { Encoded, Taught } from './encoded.js';
import type { Fitted } from './learners/learner.js';

/** With fewer rows, the range would be almost all that is possible. */
export const LEAST_HELD = 5;
/** The trend is over the later half of the chosen labels, within these bounds. */
export const TREND = { least: 15, most: 100 };

export interface Trend {
  /** The latest labels that it is about. */
  labels: number;
  /** The share of unlabelled texts whose answer they changed, from 0 to 100. No more than that can have been gained. */
  changed: number;
}

export async function estimate(
  task: TaskName,
  model: Fitted,
  held: readonly Taught[],
): Promise<(Estimate & { rows: number }) | undefined> {
  if (held.length < LEAST_HELD) return undefined;
  const gold: Example[] = [...held];
  return { ...estimateOf(task, { gold, predicted: await model.guess(held) }), rows: held.length };
}

/** By stabilising predictions (Bloodgood & Vijay-Shanker 2009), which needs no labels and so can look at many texts. */
export async function shareChanged(
  models: { before: Fitted; after: Fitted },
  sample: readonly Encoded[],
): Promise<number> {
  const before = await models.before.guess(sample);
  const after = await models.after.guess(sample);
  const changed = after.filter((guess, i) => annotationKey(guess) !== annotationKey(before[i]));
  return percent(changed.length, sample.length);
}
