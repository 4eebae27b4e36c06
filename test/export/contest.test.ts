import { expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import type { Example } from '../../src/data/example.js';
import { decide, type Contender } from '../../src/registry/comparison.js';
import { labelled } from '../support/rows.js';

const rowsOf = (labels: string, each: number) =>
  labelled([...labels].map((label) => [label, range(each).map((i) => `${label} ${i}`)]));

/** It answers with the first word of a text, unless it does not know that class or `fails` on the row's number. */
function contender(labels: string, heldOut: Example[], fails: (i: number) => boolean = () => false): Contender {
  const answer = ({ text }: Example) => (labels.includes(text[0]) && !fails(Number(text.slice(2))) ? text[0] : '');
  return {
    taught: new Map([...labels].map((label) => [label, 10])),
    heldOut,
    saw: () => false,
    predict: (rows) => Promise.resolve(rows.map((row) => ({ label: answer(row) }))),
  };
}

const judged = (challenger: Contender, holder: Contender, rows?: Example[]) =>
  decide('classification', challenger, holder, rows);
const rows = rowsOf('abcd', 25);
const holder = contender('abcd', rows, (i) => i < 5);

test('a version that has lost classes is refused, however well it does on the others', async () => {
  expect(await judged(contender('ab', rowsOf('ab', 25)), holder)).toEqual({
    reason: 'lost labels',
    missing: ['c', 'd'],
  });
});

test('a class that a version meets with silence is not lost, and its rows score neither', async () => {
  const silent = { ...contender('abc', rowsOf('abc', 25)), outOfScope: ['d'] };
  for (const given of [undefined, rows])
    expect(await judged(silent, holder, given)).toMatchObject({ reason: 'no worse', contest: { rows: 75 } });
});

test('a loss within chance is no worse, and a clear one is worse', async () => {
  const noisy = contender('abcd', rows, (i) => i >= 19);
  expect(await judged(noisy, holder)).toEqual({
    reason: 'no worse',
    contest: { rows: 100, challenger: 76, holder: 80 },
  });
  expect(
    await judged(
      contender('abcd', rows, (i) => i >= 18),
      holder,
    ),
  ).toMatchObject({ reason: 'worse' });
  expect(
    await judged(
      contender('abcd', rows, (i) => i < 6),
      holder,
    ),
  ).toMatchObject({ reason: 'worse' });
});

test("the holder's rows count, with its labels, and a new class hides no loss on them", async () => {
  const narrow = contender('abcd', rowsOf('abcd', 5), (i) => i >= 5);
  expect(await judged(narrow, holder)).toMatchObject({ reason: 'worse', contest: { rows: 100, challenger: 20 } });
  const slipped = contender(
    'abcd',
    rows.map((row) => ({ ...row, label: 'a' })),
  );
  slipped.predict = (some) => Promise.resolve(some.map(() => ({ label: 'a' })));
  expect(await judged(slipped, holder)).toMatchObject({ reason: 'worse', contest: { challenger: 25 } });
  const wider = (fails: (i: number) => boolean) => contender('abcde', rowsOf('e', 300), fails);
  expect(
    await judged(
      wider((i) => i < 15),
      holder,
    ),
  ).toMatchObject({ reason: 'worse', contest: { rows: 100 } });
  expect(
    await judged(
      wider((i) => i < 5),
      holder,
    ),
  ).toMatchObject({ reason: 'no worse', contest: { rows: 400 } });
});

test('rows vouch only if they are unseen, enough, and cover the classes', async () => {
  const perfect = contender('abcd', rows);
  expect(await judged(perfect, { ...holder, saw: (text) => Number(text.slice(2)) > 3 })).toMatchObject({
    reason: 'too few rows',
    contest: { rows: 16 },
  });
  expect(await judged(perfect, holder, rowsOf('a', 30))).toMatchObject({
    reason: 'untested labels',
    missing: ['b', 'c', 'd'],
  });
});

/** Rows that are numbered from 100, and so are new to the holder. */
const added = (each: number) => rowsOf('abcd', 100 + each).filter(({ text }) => Number(text.slice(2)) >= 100);

test('new rows whose labels have slipped do not outvote the old, and honest ones still win', async () => {
  const shift = ({ text }: Example) => 'bcda'['abcd'.indexOf(text[0])];
  const slipped = added(50).map((row) => ({ ...row, label: shift(row) }));
  const misled = contender('abcd', [...rows, ...slipped]);
  misled.predict = (some) => Promise.resolve(some.map((row) => ({ label: shift(row) })));
  const stopped = { reason: 'conflicting labels', contest: { rows: 200, holder: 0 } };
  expect(await judged(misled, holder)).toMatchObject(stopped);
  const crossValidated = { ...holder, heldOut: [], score: 80 };
  expect(await judged({ ...misled, heldOut: slipped }, crossValidated)).toMatchObject(stopped);

  const grown = contender('abcd', [...rows, ...added(50)]);
  expect(await judged(grown, holder)).toMatchObject({ reason: 'no worse' });
  const weak = contender('abcd', rows, (i) => i % 4 > 0);
  expect(await judged(grown, weak)).toMatchObject({ reason: 'no worse', contest: { rows: 300 } });
});

test("a gain on new rows makes up for no clear loss on the holder's own", async () => {
  const dated = contender('abcd', rows, (i) => i >= 130);
  const grown = (lost: number) => contender('abcd', [...rows, ...added(50)], (i) => i < lost);
  expect(await judged(grown(5), dated)).toMatchObject({ reason: 'worse', contest: { rows: 100, challenger: 80 } });
  const few = { ...dated, heldOut: rowsOf('abcd', 2) };
  const unlucky = contender('abcd', added(50));
  unlucky.predict = (some) => Promise.resolve(some.map(({ text }) => ({ label: text === 'a 0' ? '' : text[0] })));
  expect(await judged(unlucky, few)).toMatchObject({ reason: 'no worse' });
});
