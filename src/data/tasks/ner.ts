// Mentions of entities in each sentence.
import { groupBy, sum } from '../../base/collections.js';
import { counted } from '../../base/messages.js';
import type { Example, Prediction, Span } from '../example.js';
import { hasLabels } from '../row.js';
import { taggedSentences } from '../sentences.js';
import { bioTags, tokensOf } from '../tokens.js';
import { percent, tally, type Matches } from './tally.js';
import type { Confusion, TaskEntry } from './task.js';

const keyOf = ({ start, end, type }: Span) => `${start} ${end} ${type}`;
const typesOf = (spans: Span[]) => spans.map(({ type }) => type);

function spansOf({ spans }: Prediction): Span[] {
  if (!spans) throw new TypeError('Entities are scored on spans, but a label was predicted.');
  return spans;
}

function match({ spans = [] }: Example, prediction: Prediction): Matches {
  const found = new Set(spansOf(prediction).map(keyOf));
  const correct = spans.filter((span) => found.has(keyOf(span)));
  return { gold: typesOf(spans), predicted: typesOf(spansOf(prediction)), correct: typesOf(correct) };
}

function tagAccuracy(rows: readonly Example[], predictions: readonly Prediction[]): number {
  const agreements = rows.flatMap((row, i) => {
    const tokens = tokensOf(row);
    const inOrder = spansOf(predictions[i]).toSorted((a, b) => a.start - b.start);
    const tags = bioTags(tokens, inOrder);
    return bioTags(tokens, row.spans ?? []).map((tag, position) => Number(tag === tags[position]));
  });
  return percent(sum(agreements), agreements.length);
}

function confusionsIn({ spans = [] }: Example, prediction: Prediction): Confusion[] {
  const predicted = spansOf(prediction);
  const overlapping = (among: Span[], { start, end }: Span) =>
    among.find((other) => other.start < end && start < other.end);
  const wrong = spans.filter((span) => !predicted.some((other) => keyOf(other) === keyOf(span)));
  return [
    ...wrong.map((span) => ({ gold: span.type, predicted: overlapping(predicted, span)?.type })),
    ...predicted.filter((span) => !overlapping(spans, span)).map(({ type }) => ({ predicted: type })),
  ];
}

export const ner: TaskEntry = {
  heads: ['spans'],
  annotations: ['spans'],
  labelsPerRow: 'none',
  words: {
    ...{ task: 'entities', row: 'sentence', label: 'mention', name: ['type', 'types'] },
    ...{ shots: 'sentences', metric: 'F1', model: 'An entity tagger', answers: 'its mentions' },
  },

  claim: (rows) => ({ strength: rows.some((row) => row.spans) && !hasLabels(rows) ? 2 : 0 }),
  lacks: (rows) => (rows.length > 0 && !rows.some((row) => row.spans) ? 'has no entity annotations' : undefined),
  examplesOf: (row, example, problems) =>
    row.broken ? { kind: 'broken-span', reason: row.broken } : taggedSentences(row, example, problems),
  checkCounts(counts, examples) {
    const message = `no mention is annotated in ${counted(examples.length, 'example')}; tag at least one`;
    return counts.length === 0 ? [{ severity: 'error', kind: 'no-mention', message }] : [];
  },

  classOf: () => '',
  classesOf: () => [''],
  /** A sentence is stratified by the rarest type that it mentions. */
  strataOf(rows) {
    const mentions = groupBy(
      rows.flatMap(({ spans = [] }) => typesOf(spans)),
      String,
    );
    const count = (type: string) => mentions.get(type)?.length ?? Infinity;
    const rarer = (rarest: string, { type }: Span) => (count(type) < count(rarest) ? type : rarest);
    return ({ spans = [] }) => [{ name: spans.reduce(rarer, ''), weight: 1 }];
  },
  leastToFold: 'two sentences',
  mostDevRows: 250,

  match,
  score(rows, predictions) {
    const { micro, byLabel } = tally(rows.map((row, i) => match(row, predictions[i])));
    return { rows: rows.length, accuracy: tagAccuracy(rows, predictions), ...micro, byLabel };
  },
  headline: 'f1',
  columns: ['precision', 'recall', 'spanF1', 'wholeF1'],
  confusionsIn,

  /** As Rasa writes them. */
  show(text, { spans = [] }) {
    const mark = ({ type: entity, role, value }: Span) =>
      (role ?? value) === undefined ? `(${entity})` : JSON.stringify({ entity, role, value });
    const parts = spans.map(
      (span, i) => `${text.slice(spans[i - 1]?.end, span.start)}[${text.slice(span.start, span.end)}]${mark(span)}`,
    );
    return [parts.join('') + text.slice(spans.at(-1)?.end)];
  },
  describe: ({ f1 }) => `Span F1 is ${f1.toFixed(1)}`,
};
