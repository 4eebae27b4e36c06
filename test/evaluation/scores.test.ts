import { expect, test } from '@jest/globals';
import { USER, type Example } from '../../src/data/example.js';
import { spansFromBio, tokensOf } from '../../src/data/tokens.js';
import { score } from '../../src/evaluation/scores.js';
import { TASKS } from '../../src/data/tasks/index.js';
import type { Scores } from '../../src/data/tasks/tally.js';
import { expected } from './expected.js';

const labelled = (labels: string): Example[] =>
  labels.split(' ').map((label, i) => ({ id: `${i}`, text: `row ${i}`, origin: USER, label }));

function tagged(line: string) {
  const tags = line.split(' ');
  const text = tags.map(() => 'word').join(' ');
  return { id: line, text, origin: USER, spans: spansFromBio(tokensOf({ text }), tags) };
}

function expectScores(scores: Scores, peer: { overall: number[]; byLabel: number[][] }): void {
  const close = (values: number[]) => values.map((value) => expect.closeTo(value, 9));
  expect([scores.accuracy, scores.precision, scores.recall, scores.f1]).toEqual(close(peer.overall));
  expect(scores.byLabel.map((s) => [s.precision, s.recall, s.f1, s.support])).toEqual(peer.byLabel.map(close));
}

test.each(expected.classes)('class scores equal scikit-learn (%#)', (peer) => {
  expectScores(score('classification', labelled(peer.gold), peer.predicted.split(' ')), peer);
});

test.each(expected.entities)('span scores equal seqeval (%#)', (peer) => {
  const predicted = peer.predicted.map((line) => tagged(line).spans);
  expectScores(score('ner', peer.gold.map(tagged), predicted), peer);
});

test('a type seen only in gold counts as missed', () => {
  const scores = score('ner', [tagged('B-old O B-new')], [tagged('B-old O O').spans]);
  expect(scores).toMatchObject({ rows: 1, precision: 100, recall: 50 });
  expect(scores.byLabel[0]).toEqual({ label: 'new', precision: 0, recall: 0, f1: 0, support: 1 });
});

test.each(['classification', 'ner'] as const)('no rows score 0, not NaN (%s)', (task) => {
  expect(score(task, [], [])).toEqual({ rows: 0, accuracy: 0, precision: 0, recall: 0, f1: 0, byLabel: [] });
});

test('predictions must fit the rows and the task', () => {
  expect(() => score('classification', labelled('a b'), ['a'])).toThrow('2 rows but 1 predictions');
  expect(() => score('classification', labelled('a'), [[]])).toThrow('spans were predicted');
  expect(() => score('ner', [tagged('O')], ['a'])).toThrow('a label was predicted');
});

test('the majority score is that of the best constant answer', () => {
  expect(TASKS.classification.majority!(labelled('a b b b'))).toBe(75);
  expect(TASKS.classification.majority!([])).toBe(0);
});
