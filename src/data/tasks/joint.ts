// One label for each text, and the mentions of entities in it. Its scores are those of the label, with `spanF1` and `exactMatch`.
import type { Example, Prediction } from '../example.js';
import { hasLabels, hasSpans } from '../row.js';
import { taggedRow } from '../sentences.js';
import { classification } from './classification.js';
import { ner } from './ner.js';
import { percent, type Matches, type Scores } from './tally.js';
import type { TaskEntry } from './task.js';

/** A test file may have labels alone, and a broken span spoils the entities of its row. */
function entityScores(rows: readonly Example[], predictions: readonly Prediction[]): Partial<Scores> {
  const isTagged = (_: unknown, i: number) => rows[i].spans !== undefined;
  const { f1, byLabel } = ner.score(rows.filter(isTagged), predictions.filter(isTagged));
  return rows.some(({ spans }) => spans?.length) ? { spanF1: f1, byType: byLabel } : {};
}

/** A row is right if its label and all of its mentions are, and no other mention is given. */
function match(row: Example, prediction: Prediction): Matches {
  const ofLabel = classification.match(row, prediction);
  return row.spans && ner.confusionsIn(row, prediction).length > 0 ? { ...ofLabel, correct: [] } : ofLabel;
}

export const joint: TaskEntry = {
  ...classification,
  heads: ['label', 'spans'],
  annotations: ['labels', 'spans'],
  simpler: 'classification',
  words: {
    ...classification.words,
    metric: 'exact match',
    task: 'intents with entities',
    model: 'A model of intents and entities',
  },

  claim: (rows) => ({
    strength: hasLabels(rows) && hasSpans(rows) ? 3 : 0,
    remark: 'The task is joint, as rows have labels and entities. --task classification or --task ner takes one half.',
  }),
  examplesOf(row, example, problems) {
    const labelled = classification.examplesOf(row, example, problems);
    if (!Array.isArray(labelled) || !row.spans || row.broken) return labelled;
    return [taggedRow(row, { ...example, label: labelled[0].label }, problems) ?? labelled[0]];
  },
  checkCounts(counts, examples) {
    const isTagged = examples.some(({ spans }) => spans?.length);
    return [...classification.checkCounts(counts, examples), ...(isTagged ? [] : ner.checkCounts([], examples))];
  },

  match,
  score: (rows, predictions) => ({
    ...classification.score(rows, predictions),
    ...entityScores(rows, predictions),
    exactMatch: percent(rows.filter((row, i) => match(row, predictions[i]).correct.length > 0).length, rows.length),
  }),
  headline: 'exactMatch',
  columns: ['jointMatch', 'accuracy', 'macroF1', 'entityF1', 'wholeAccuracy'],
  /** A constant answer has no mention. */
  majority(rows) {
    const bare = rows.filter(({ spans }) => !spans?.length);
    return (classification.majority!(bare) * bare.length) / Math.max(1, rows.length);
  },
  confusionsIn: (row, prediction) => [
    ...classification.confusionsIn(row, prediction),
    ...(row.spans ? ner.confusionsIn(row, prediction) : []),
  ],

  show: (text, prediction) => [...classification.show(text, prediction), ...ner.show(text, prediction)],
  describe: (scores) =>
    classification.describe(scores) +
    (scores.spanF1 === undefined ? '' : `, with an F1 of ${scores.spanF1.toFixed(1)} on entities`),
};
