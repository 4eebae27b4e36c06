// Any number of labels for each text.
import { groupBy } from '../../base/collections.js';
import { counted, formatCount, listed } from '../../base/messages.js';
import type { Example, Prediction } from '../example.js';
import type { Problem } from '../problems.js';
import { hasLabels, hasSpans, labelsOf } from '../row.js';
import { percent, tally, type Matches } from './tally.js';
import type { Confusion, Count, TaskEntry } from './task.js';

function match({ id, labels: gold }: Example, { labels: predicted }: Prediction): Matches {
  if (!gold) throw new TypeError(`Row ${id} has no list of labels to score against.`);
  if (!predicted) throw new TypeError('Several labels are scored on a list of labels, but none was predicted.');
  return { gold, predicted, correct: gold.filter((label) => predicted.includes(label)) };
}

/** Only where one label is missed and one is too many can it be said which was taken for which. */
function confusionsIn(row: Example, prediction: Prediction): Confusion[] {
  const { gold, predicted, correct } = match(row, prediction);
  const missed = gold.filter((label) => !correct.includes(label));
  const extra = predicted.filter((label) => !correct.includes(label));
  if (missed.length === 1 && extra.length === 1) return [{ gold: missed[0], predicted: extra[0] }];
  return [...missed.map((label) => ({ gold: label })), ...extra.map((label) => ({ predicted: label }))];
}

function checkCounts(counts: Count[]): Problem[] {
  if (counts.length === 0) return [{ severity: 'error', kind: 'no-label', message: 'no row has a label' }];
  const single = counts.filter(({ count }) => count === 1).map(({ name }) => name);
  const message = `${counted(single.length, 'label has', 'labels have')} only one row: ${listed(single, 5)}`;
  return single.length > 0 ? [{ severity: 'warning', kind: 'single-row-class', message }] : [];
}

const classesOf = ({ labels = [] }: Example) => (labels.length > 0 ? labels : ['']);

export const multiLabel: TaskEntry = {
  heads: ['labels'],
  annotations: ['labels'],
  labelsPerRow: 'many',
  simpler: 'classification',
  words: {
    ...{ task: 'several labels on a row', row: 'row', label: 'label', name: ['label', 'labels'] },
    ...{ shots: 'rows a label', metric: 'micro-F1', model: 'A multi-label text classifier', answers: 'its labels' },
  },

  claim(rows) {
    const several = rows.filter((row) => !row.rejected && labelsOf(row).length > 1).length;
    const share = `${formatCount(several)} of ${counted(rows.length, 'row')} ${several === 1 ? 'has' : 'have'}`;
    const entities = hasSpans(rows) ? ' The entities are not used; --task ner takes them.' : '';
    return { strength: several > 0 ? 4 : 0, remark: `The task is multi-label, as ${share} several labels.${entities}` };
  },
  lacks: (rows) => (!hasLabels(rows) && hasSpans(rows) ? 'has entities but no labels' : undefined),
  examplesOf: ({ text, labels }, example) =>
    labels
      ? [{ ...example, text: text.trim(), labels }]
      : { kind: 'no-label', reason: 'a row has no list of labels, not even an empty one' },
  checkCounts,

  labelled: (label) => ({ labels: [label] }),

  // Many rows have a label that no other has. If folds never held those, the score would be too high.
  classOf: () => '',
  classesOf,
  /** Each label counts by the share of its rows, so that the rarest decide. */
  strataOf(rows) {
    const uses = groupBy(rows.flatMap(classesOf), String);
    return (row) => classesOf(row).map((name) => ({ name, weight: 1 / uses.get(name)!.length }));
  },
  leastToFold: 'two rows',
  mostDevRows: 1_000,

  match,
  score(rows, predictions) {
    const { micro, macro, byLabel } = tally(rows.map((row, i) => match(row, predictions[i])));
    const exact = rows.filter((row, i) => confusionsIn(row, predictions[i]).length === 0).length;
    return { rows: rows.length, accuracy: percent(exact, rows.length), ...micro, macroF1: macro.f1, byLabel };
  },
  headline: 'f1',
  columns: ['microF1', 'macroF1', 'exactMatch', 'wholeF1'],
  confusionsIn,

  show: (text, { labels = [], probabilities = {} }) => [
    labels.join('|'),
    labels.map((label) => (probabilities[label] ?? 0).toFixed(3)).join('|'),
    text,
  ],
  describe: ({ accuracy, f1, macroF1 }) =>
    `Micro-F1 is ${f1.toFixed(1)}, macro-F1 ${macroF1!.toFixed(1)} and exact match ${accuracy.toFixed(1)}`,
};
