import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { range } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import { textKey, USER, type Example } from '../../src/data/example.js';
import { drawShots, makeFolds, seenInTrain, type Fold } from '../../src/data/splits.js';

const row = (text: string, label = 'a', id = text): Example => ({ id, text, label, origin: USER });
const classOf = (label: string, size: number) => range(size).map((i) => row(`${label} n${i}`, label));
const count = (rows: Example[], label: string) => rows.filter((example) => example.label === label).length;
const foldOf = (folds: Fold[], example: Example) => folds.findIndex(({ held }) => held.includes(example));
const added = { ...row('made up'), origin: 'lambada' };

describe('drawShots', () => {
  const rows = [...classOf('__proto__', 20), ...classOf('01', 20), ...classOf('1', 3)];
  const draw = (shots: number, seed: number, from = rows) => drawShots(from, 'classification', shots, seed);

  test('takes `shots` rows a class, or all of a smaller class, and leaves the rest', () => {
    const { train, rest } = draw(4, 0);
    expect(['__proto__', '01', '1'].map((label) => count(train, label))).toEqual([4, 4, 3]);
    expect(rest).toEqual(rows.filter((example) => !train.includes(example)));
  });

  test('8 rows a class are the same after 4 or alone, and hold the 4', () => {
    const alone = draw(8, 1).train;
    expect(alone).toEqual(expect.arrayContaining(draw(4, 1).train));
    expect(draw(8, 1).train).toEqual(alone);
    expect(draw(8, 1, rows.toReversed()).train).toEqual(alone.toReversed());
    expect(draw(8, 2).train).not.toEqual(alone);
  });

  test('prefers distinct texts, and neither draws nor leaves over an added row', () => {
    const repeated = [...range(20).map((i) => row(i % 2 ? 'Same' : 'same ', 'a', `${i}`)), row('b'), row('c'), added];
    expect(draw(3, 0, repeated).train.map(({ text }) => textKey(text))).toEqual(['same', 'b', 'c']);
    expect(draw(3, 0, repeated).rest).toHaveLength(19);
    expect(draw(99, 0, repeated).train).toHaveLength(22);
  });

  test('counts sentences for entities', () => {
    expect(drawShots(rows, 'ner', 5, 0).train).toHaveLength(5);
  });

  test.each([0, 1.5, NaN])('refuses %d shots', (shots) => {
    expect(() => draw(shots, 0)).toThrow(InputError);
  });
});

describe('makeFolds', () => {
  const split = (rows: Example[], seed = 0) => makeFolds(rows, 'classification', 3, seed);

  test('holds each row once, and spreads each class evenly', () => {
    const sizes = fc.array(fc.integer({ min: 2, max: 20 }), { minLength: 2, maxLength: 5 });
    const property = fc.property(sizes, fc.nat(), (classSizes, seed) => {
      const rows = classSizes.flatMap((size, i) => classOf(`c${i}`, size));
      const folds = split(rows, seed);
      expect(new Set(folds.flatMap(({ held }) => held)).size).toBe(rows.length);
      for (const { train, held } of folds) {
        expect(train).toEqual(rows.filter((example) => !held.includes(example)));
        classSizes.forEach((size, i) => expect(Math.abs(count(held, `c${i}`) - size / 3)).toBeLessThan(1));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test('a seed fixes the folds', () => {
    expect(split(classOf('a', 30), 1)).toEqual(split(classOf('a', 30), 1));
    expect(split(classOf('a', 30), 1)).not.toEqual(split(classOf('a', 30), 2));
  });

  test('with classes of 5, 5 and 1 rows, the single row stays in train, as does a single group', () => {
    const rows = [...classOf('a', 5), ...classOf('b', 5), row('alone', 'c'), row('Hi!', 'd'), row('hi', 'd')];
    const counts = split(rows).map(({ train }) => [count(train, 'c'), count(train, 'd')]);
    expect(counts).toEqual(range(3).map(() => [1, 2]));
  });

  test.each([
    [row('Where is my parcel?'), row('where  is my PARCEL')],
    [row('cancel it', 'a', 'first'), row('cancel it', 'b', 'second')],
    [row('please send the parcel to my office'), row('please send the package to my office')],
    [row('where is my parcel'), row('where is my parcel please')],
    [row('我想订明天去北京的机票'), row('我想订后天去北京的机票')],
  ])('duplicates and near-duplicates share a fold (%#)', (first, second) => {
    for (const seed of range(5)) {
      const folds = split([first, ...classOf('a', 6), ...classOf('b', 6), second], seed);
      expect(foldOf(folds, first)).toBeGreaterThanOrEqual(0);
      expect(foldOf(folds, second)).toBe(foldOf(folds, first));
    }
  });

  test.each([30, 40_000])('%i rows of one template fill every fold', (size) => {
    const rows = range(size).map((i) => row(`show all the flights from c${i % 200} to d${Math.floor(i / 200)}`));
    const shares = split(rows).map(({ held }) => held.length / size);
    expect(shares).toHaveLength(3);
    for (const share of shares) expect(share).toBeGreaterThan(0.2);
  });

  test('added rows are neither held nor trained on', () => {
    const folds = split([...classOf('a', 6), added]);
    expect(folds.flatMap(({ train, held }) => [...train, ...held])).not.toContain(added);
  });

  test('no fold is empty', () => {
    expect(split(classOf('a', 2)).map(({ held }) => held.length)).toEqual([1, 1]);
  });

  test('sentences with a rare type are spread over the folds', () => {
    const rows = classOf('a', 30).map((example, i) => ({
      ...example,
      spans: [{ start: 0, end: 1, type: i < 3 ? 'rare' : 'common' }],
    }));
    for (const seed of range(5)) {
      const folds = makeFolds(rows, 'ner', 3, seed);
      expect(rows.slice(0, 3).map((example) => foldOf(folds, example))).toEqual(expect.arrayContaining([0, 1, 2]));
    }
  });

  test('says so when nothing can be held out', () => {
    expect(() => split([row('x', 'a'), row('y', 'b'), added])).toThrow(InputError);
    expect(() => makeFolds([row('x')], 'ner', 3, 0)).toThrow('needs two sentences');
    expect(() => makeFolds(classOf('a', 6), 'classification', 1, 0)).toThrow('folds must be');
  });
});

test('the same text in train and test is found, whatever its case, spacing and label', () => {
  expect(seenInTrain([row('Lost  parcel')], [row('lost parcel ', 'b'), row('lost parcels')])).toEqual([true, false]);
});
