// One label for each text.
import { groupBy } from '../../base/collections.js';
import { counted, listed, quoted } from '../../base/messages.js';
import type { Example, Prediction } from '../example.js';
import type { Problem } from '../problems.js';
import { hasLabels, hasSpans, labelsOf } from '../row.js';
import { percent, tally, type Matches } from './tally.js';
import type { Count, TaskEntry } from './task.js';

/** The largest class has this many times the rows of the smallest before it is worth a remark. */
const IMBALANCE = 10;

function match({ id, label }: Example, { label: predicted }: Prediction): Matches {
  if (label === undefined) throw new TypeError(`Row ${id} has no label to score against.`);
  if (predicted === undefined) throw new TypeError('Classes are scored on labels, but spans were predicted.');
  return { gold: [label], predicted: [predicted ?? ''], correct: label === predicted ? [label] : [] };
}

function checkCounts(counts: Count[]): Problem[] {
  const largest = counts[0];
  const smallest = counts[counts.length - 1];
  if (counts.length === 1) {
    const message = `every row has the label ${quoted(largest.name)}; at least two classes are needed`;
    return [{ severity: 'error', kind: 'one-class', message }];
  }
  const problems: Problem[] = [];
  const single = counts.filter(({ count }) => count === 1).map(({ name }) => name);
  if (single.length > 0) {
    const message = `${counted(single.length, 'class has', 'classes have')} only one row: ${listed(single, 5)}`;
    problems.push({ severity: 'warning', kind: 'single-row-class', message });
  }
  if (largest.count >= smallest.count * IMBALANCE) {
    const sizes = `${quoted(largest.name)} has ${counted(largest.count, 'row')} and ${quoted(smallest.name)} has ${smallest.count}`;
    problems.push({ severity: 'note', kind: 'imbalance', message: `classes are uneven: ${sizes}` });
  }
  return problems;
}

export const classification: TaskEntry = {
  heads: ['label'],
  annotations: ['labels'],
  labelsPerRow: 'one',
  words: {
    ...{ task: 'classes', row: 'row', label: 'label', name: ['class', 'classes'] },
    ...{ shots: 'rows a class', metric: 'accuracy', model: 'A text classifier', answers: 'the texts' },
  },

  claim: () => ({ strength: 1 }),
  lacks: (rows) => (!hasLabels(rows) && hasSpans(rows) ? 'has entities but no labels' : undefined),
  examplesOf(row, example, problems) {
    const labels = labelsOf(row);
    if (labels.length === 0) return { kind: 'no-label', reason: 'a row has no label' };
    if (labels.length > 1)
      return { kind: 'multi-label', reason: 'a row has several labels, which only --task multi-label learns' };
    if (row.broken) problems.add('warning', 'broken-span', row, () => `${row.broken}`);
    return [{ ...example, text: row.text.trim(), label: labels[0] }];
  },
  checkCounts,

  labelled: (label) => ({ label }),

  classOf: ({ label = '' }) => label,
  classesOf: ({ label = '' }) => [label],
  strataOf: () => (row) => [{ name: row.label ?? '', weight: 1 }],
  leastToFold: 'a class with two rows',
  mostDevRows: 1_000,

  match,
  score(rows, predictions) {
    const matches = rows.map((row, i) => match(row, predictions[i]));
    const { macro, byLabel } = tally(matches);
    const right = matches.filter(({ correct }) => correct.length > 0).length;
    return { rows: rows.length, accuracy: percent(right, rows.length), ...macro, byLabel };
  },
  headline: 'accuracy',
  columns: ['accuracy', 'macroF1', 'wholeAccuracy'],
  // Train cannot show it, since --shots evens the classes out.
  majority(rows) {
    const sizes = Array.from(groupBy(rows, ({ label }) => label).values(), ({ length }) => length);
    return percent(Math.max(0, ...sizes), rows.length);
  },
  confusionsIn: ({ label }, { label: predicted }) =>
    predicted === label ? [] : [{ gold: label, predicted: predicted ?? undefined }],

  show: (text, { label, probability = 0 }) => [label ?? '', probability.toFixed(3), text],
  describe: ({ accuracy, f1 }) => `Accuracy is ${accuracy.toFixed(1)} and macro-F1 ${f1.toFixed(1)}`,
};
