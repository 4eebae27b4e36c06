import { groupBy, sum } from '../base/collections.js';
import type { Example, Span, Task } from '../data/example.js';
import { bioTags, tokensOf } from '../data/tokens.js';

/** A label, or the mentions of a sentence. */
export type Prediction = string | Span[];

/** Each from 0 to 100, and 0 where it would divide by zero. */
interface Rates {
  precision: number;
  recall: number;
  f1: number;
}

export interface LabelScores extends Rates {
  label: string;
  /** Gold rows of the class, or gold mentions of the type. */
  support: number;
}

/** Rates are macro averages for classes, as in scikit-learn, and micro averages over spans, as in seqeval. */
export interface Scores extends Rates {
  rows: number;
  /** Over rows for classes, and over the tokens' BIO tags for entities. */
  accuracy: number;
  /** Every label that is gold or predicted, sorted. */
  byLabel: LabelScores[];
}

/** The labels, or the mentions' types, that a row has, that were predicted for it, and that were predicted rightly. */
export interface Matches {
  gold: string[];
  predicted: string[];
  correct: string[];
}

const percent = (part: number, whole: number) => (whole === 0 ? 0 : (100 * part) / whole);

function spansOf(prediction: Prediction): Span[] {
  if (typeof prediction === 'string') throw new TypeError('Entities are scored on spans, but a label was predicted.');
  return prediction;
}

function matchLabel({ id, label }: Example, prediction: Prediction): Matches {
  if (label === undefined) throw new TypeError(`Row ${id} has no label to score against.`);
  if (typeof prediction !== 'string') throw new TypeError('Classes are scored on labels, but spans were predicted.');
  return { gold: [label], predicted: [prediction], correct: label === prediction ? [label] : [] };
}

function matchSpans({ spans = [] }: Example, prediction: Prediction): Matches {
  const key = ({ start, end, type }: Span) => `${start} ${end} ${type}`;
  const types = (list: Span[]) => list.map(({ type }) => type);
  const found = new Set(spansOf(prediction).map(key));
  const correct = spans.filter((span) => found.has(key(span)));
  return { gold: types(spans), predicted: types(spansOf(prediction)), correct: types(correct) };
}

export function matchRows(task: Task, gold: readonly Example[], predicted: readonly Prediction[]): Matches[] {
  if (gold.length !== predicted.length) {
    throw new RangeError(`There are ${gold.length} rows but ${predicted.length} predictions.`);
  }
  return gold.map((row, i) => (task === 'ner' ? matchSpans : matchLabel)(row, predicted[i]));
}

function tagAccuracy(gold: readonly Example[], predicted: readonly Prediction[]): number {
  const agreements = gold.flatMap((row, i) => {
    const tokens = tokensOf(row);
    const inOrder = spansOf(predicted[i]).toSorted((a, b) => a.start - b.start);
    const tags = bioTags(tokens, inOrder);
    return bioTags(tokens, row.spans ?? []).map((tag, position) => Number(tag === tags[position]));
  });
  return percent(sum(agreements), agreements.length);
}

export function score(task: Task, gold: readonly Example[], predicted: readonly Prediction[]): Scores {
  const matches = matchRows(task, gold, predicted);
  const counts = new Map<string, Record<keyof Matches, number>>();
  const total = { gold: 0, predicted: 0, correct: 0 };
  for (const kind of ['gold', 'predicted', 'correct'] as const) {
    for (const label of matches.flatMap((row) => row[kind])) {
      const count = counts.get(label) ?? { gold: 0, predicted: 0, correct: 0 };
      counts.set(label, count);
      count[kind]++;
      total[kind]++;
    }
  }
  const rates = (count: typeof total): Rates => ({
    precision: percent(count.correct, count.predicted),
    recall: percent(count.correct, count.gold),
    f1: percent(2 * count.correct, count.gold + count.predicted),
  });
  const byLabel = [...counts]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([label, count]) => ({ label, ...rates(count), support: count.gold }));

  const rows = gold.length;
  if (task === 'ner') return { rows, accuracy: tagAccuracy(gold, predicted), ...rates(total), byLabel };
  const macro = (rate: keyof Rates) => sum(byLabel.map((scores) => scores[rate])) / Math.max(1, byLabel.length);
  const accuracy = percent(total.correct, rows);
  return { rows, accuracy, precision: macro('precision'), recall: macro('recall'), f1: macro('f1'), byLabel };
}

/** The accuracy of the best constant answer. Train cannot show it, since --shots evens the classes out. */
export function majorityAccuracy(gold: readonly Example[]): number {
  const sizes = Array.from(groupBy(gold, ({ label }) => label).values(), ({ length }) => length);
  return percent(
    sizes.reduce((a, b) => Math.max(a, b), 0),
    gold.length,
  );
}
