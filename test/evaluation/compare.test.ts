import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { USER } from '../../src/data/example.js';
import { compare, meanAndSd, withVerdicts, type Trial } from '../../src/evaluation/compare.js';
import { score } from '../../src/evaluation/scores.js';
import { helpedRate, onTestRows, underCrossValidation } from './simulation.js';

/** A trial on the rows `ids`, right where `isRight` says. */
function trial(seed: number, ids: number[], isRight: (id: number) => boolean): Trial {
  const gold = ids.map((id) => ({ id: `${id}`, text: `row ${id}`, origin: USER, label: 'right' }));
  return { seed, gold, predicted: ids.map((id) => (isRight(id) ? 'right' : 'wrong')) };
}

/** Every seed gets the first `right` rows right. */
const trials = (seeds: number, rows: number, right: number) =>
  range(seeds).map((seed) => trial(seed, range(rows), (id) => id < right));

const verdict = (baseline: Trial[], treated: Trial[]) =>
  withVerdicts([compare('classification', baseline, treated)])[0];

test.each([1, 2, 3])('a few rows fixed out of 12 are no proof, in %i seeds alike', (seeds) => {
  const { difference, low, outcome, mcnemar } = verdict(trials(seeds, 12, 6), trials(seeds, 12, 8));
  expect(difference).toBeCloseTo(100 / 6);
  expect(low).toBeLessThan(0);
  expect(outcome).toBe('no clear difference');
  expect(mcnemar).toBeCloseTo(0.5);
  expect(verdict(trials(seeds, 12, 6), trials(seeds, 12, 11)).outcome).toBe('no clear difference');
});

test('a large gain helped, its mirror hurt, and p is never zero', () => {
  const worse = trials(3, 4000, 100);
  const better = trials(3, 4000, 3900);
  expect(verdict(worse, better).outcome).toBe('helped');
  expect(verdict(worse, better).p).toBeGreaterThan(0);
  expect(verdict(better, worse).outcome).toBe('hurt');
});

test('equal predictions leave the doubt of the rule of three', () => {
  const { difference, high, p, pairedT } = verdict(trials(3, 100, 70), trials(3, 100, 70));
  expect({ difference, p, pairedT }).toEqual({ difference: 0, p: 1, pairedT: undefined });
  expect(high).toBeCloseTo(3, 1);
});

test('a gain that one seed of three carries is not clear', () => {
  const treated = [900, 705, 700].map((right, seed) => trial(seed, range(1000), (id) => id < right));
  expect(verdict(trials(3, 1000, 700), treated).outcome).toBe('no clear difference');
});

test('trials pair by seed and rows by id, and seeds may cover different rows', () => {
  const ids = (seed: number) => range(100).map((i) => i + 50 * seed);
  const baseline = range(3).map((seed) => trial(seed, ids(seed), (id) => id % 10 < 5));
  const treated = [1, 0].map((seed) => trial(seed, ids(seed).reverse(), (id) => id % 10 < 6));
  const { difference, mcnemar } = verdict(baseline, treated);
  expect(difference).toBeCloseTo(10);
  expect(mcnemar).toBeCloseTo(2 / 2 ** 15, 10);
  expect(() => verdict(baseline.slice(2), treated)).toThrow('no seed and row in common');
});

test("Holm's correction withdraws a marginal verdict among many", () => {
  const marginal = compare('classification', trials(1, 100, 70), trials(1, 100, 77));
  const nothing = compare('classification', trials(1, 100, 70), trials(1, 100, 70));
  expect(withVerdicts([marginal])[0].outcome).toBe('helped');
  expect(withVerdicts([nothing, marginal, nothing])[1]).toMatchObject({
    adjustedP: 3 * marginal.p,
    outcome: 'no clear difference',
  });
});

test('the interval holds the difference, and leaves out zero exactly when p is below 0.05', () => {
  const side = fc.tuple(fc.integer({ min: 0, max: 30 }), fc.integer({ min: 0, max: 30 }));
  const sides = (rights: number[]) => rights.map((right, seed) => trial(seed, range(30), (id) => id < right));
  fc.assert(
    fc.property(side, side, (baseline, treated) => {
      const { low, difference, high, p } = verdict(sides(baseline), sides(treated));
      return low <= difference && difference <= high && p < 0.05 === (low > 0 || high < 0);
    }),
    { seed: 1 },
  );
});

test('the interval for span F1 is as wide as that of a bootstrap that draws sentences', () => {
  const random = new Random('bootstrap');
  const spans = (chance: number) =>
    range(6).flatMap((i) => (random.float() < chance ? [{ start: i, end: i + 1, type: 'x' }] : []));
  const gold = range(200).map((i) => ({ id: `${i}`, text: 'abcdef', origin: USER, tokens: [], spans: spans(0.7) }));
  const sides = [0.6, 0.65].map((chance) => gold.map(() => spans(chance)));
  const differenceOn = (rows: number[]) => {
    const drawn = rows.map((i) => gold[i]);
    const [before, after] = sides.map((side) => rows.map((i) => side[i])).map((side) => score('ner', drawn, side).f1);
    return after - before;
  };
  const { sd } = meanAndSd(range(400).map(() => differenceOn(gold.map(() => random.int(gold.length)))));

  const [baseline, treated] = sides.map((predicted) => [{ seed: 0, gold, predicted }]);
  const { difference, low, high, mcnemar } = compare('ner', baseline, treated);
  expect(difference).toBeCloseTo(differenceOn(range(200)), 9);
  expect((high - low) / (2 * 1.96 * sd)).toBeGreaterThan(0.9);
  expect((high - low) / (2 * 1.96 * sd)).toBeLessThan(1.15);
  expect(mcnemar).toBeUndefined();
});

describe('in simulation', () => {
  test.each([
    { task: 'classification', rows: 12, seeds: 1, seedNoise: 0 },
    { task: 'classification', rows: 200, seeds: 1, seedNoise: 1 },
    { task: 'classification', rows: 200, seeds: 2, seedNoise: 5 },
    { task: 'classification', rows: 200, seeds: 3, seedNoise: 5 },
    { task: 'ner', rows: 100, seeds: 3, seedNoise: 3 },
  ] as const)('no true effect "helped" at most 5% of the time: %j', (scenario) => {
    expect(helpedRate(onTestRows({ ...scenario, gain: 0 }), 300)).toBeLessThanOrEqual(5);
  });

  test('nor more often under cross-validation with classes of 3 to 400 rows', () => {
    expect(helpedRate(underCrossValidation(1), 300)).toBeLessThanOrEqual(5);
  });

  test.each([1, 3])('a gain of 5 points on 1,000 rows "helped" at least 80% of the time (%i seeds)', (seeds) => {
    const experiment = onTestRows({ task: 'classification', rows: 1000, seeds, gain: 5, seedNoise: 0 });
    expect(helpedRate(experiment, 100)).toBeGreaterThanOrEqual(80);
  });
});

test('cross-validation widens the interval, and a gain that one fold carries is not clear', () => {
  const baseline = trials(1, 300, 100);
  const inFolds = (foldOf: (id: number) => number) => [{ ...trials(1, 300, 160)[0], folds: range(300).map(foldOf) }];
  const even = verdict(
    baseline,
    inFolds((id) => id % 3),
  );
  expect(even.outcome).toBe('helped');
  expect(even.low).toBeLessThan(verdict(baseline, trials(1, 300, 160)).low - 2);
  const uneven = inFolds((id) => Math.floor(id / 100));
  expect(verdict(baseline, uneven).outcome).toBe('no clear difference');
});
