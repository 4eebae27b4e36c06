// Files for several labels on a row and for intents with entities, put together from those of data.ts.
import type { Span } from '../../src/data/example.js';
import { spansFromBio } from '../../src/data/tokens.js';
import { DATA } from './data.js';

const PARTS = ['train', 'dev', 'test'] as const;
type Part = (typeof PARTS)[number];

function classesIn(part: Part): { text: string; label: string }[] {
  const lines = DATA[`${part}.csv`].trim().split('\n').slice(1);
  return lines.map((line) => line.split(',')).map(([text, label]) => ({ text, label }));
}

function sentencesIn(part: Part): { text: string; spans: Span[] }[] {
  return DATA[`${part}.conll`].split('\n\n').map((sentence) => {
    const columns = sentence
      .trim()
      .split('\n')
      .map((line) => line.split('\t'));
    let next = 0;
    const tokens = columns.map(([word]) => ({ start: next, end: (next += word.length + 1) - 1 }));
    return {
      text: columns.map(([word]) => word).join(' '),
      spans: spansFromBio(
        tokens,
        columns.map(([, tag]) => tag),
      ),
    };
  });
}

/** Each row alone, each joined to one of the next class, and one with no label. */
function labelSets(part: Part) {
  const rows = classesIn(part);
  const pairs = rows.map((row, i) => [row, rows[(i + rows.length / 3) % rows.length]]);
  const joined = [...rows.map((row) => [row]), ...pairs].map((some) => ({
    text: some.map(({ text }) => text).join(', '),
    labels: some.map(({ label }) => label),
  }));
  return [...joined, { text: sentencesIn(part)[0].text, labels: [] }];
}

/** Each row after one of the sentences. */
function intents(part: Part) {
  const sentences = sentencesIn(part);
  return classesIn(part).map(({ text, label }, i) => {
    const sentence = sentences[i % sentences.length];
    return { text: `${sentence.text}, ${text}`, label, spans: sentence.spans };
  });
}

const jsonLines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const TASK_DATA = Object.fromEntries(
  PARTS.flatMap((part) => [
    [`${part}.sets.jsonl`, jsonLines(labelSets(part))],
    [`${part}.joint.jsonl`, jsonLines(intents(part))],
  ]),
);
