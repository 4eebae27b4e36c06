import { describe, expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { USER } from '../../src/data/example.js';
import { accuracyOf, calibrationError, closenessFor, curveOf, thresholdFor } from '../../src/evaluation/answering.js';
import { fitScaling } from '../../src/evaluation/calibration.js';
import { estimateOf } from '../../src/evaluation/estimate.js';
import { wilson } from '../../src/evaluation/statistics.js';
import { sigmoid } from '../../src/inference/decoders.js';

/** Answers whose probabilities are true. */
const honest = (count: number, random: Random) =>
  range(count).map(() => {
    const probability = sigmoid(2 + 2 * random.normal());
    return { probability, right: random.float() < probability };
  });

const alike = (count: number, probability: number, right: boolean) => range(count).map(() => ({ probability, right }));

test("Wilson's interval is that of Newcombe (1998) for 81 of 263", () => {
  const { low, high } = wilson(81 / 263, 263, 1.96);
  expect([low.toFixed(4), high.toFixed(4)]).toEqual(['0.2553', '0.3662']);
});

test('the calibration error weighs the gap of each bin by its answers', () => {
  const answers = [...alike(3, 0.95, true), ...alike(3, 0.95, false), ...alike(2, 0.5, true), ...alike(2, 0.5, false)];
  expect(calibrationError(answers)).toBeCloseTo(0.6 * 45);
  expect(curveOf(answers).at(-1)).toEqual({ threshold: 0.5, answered: 100, accuracy: 50 });
});

describe('a scaling', () => {
  const claims = (count: number, distort: (odds: number) => number) =>
    honest(count, new Random('claims')).map(({ probability, right }) => ({
      right,
      odds: (slope: number) => slope * distort(Math.log(probability / (1 - probability))),
    }));

  test('undoes overconfidence, and a shift', () => {
    expect(fitScaling(claims(3_000, (odds) => 3 * odds)).slope).toBeCloseTo(1 / 3, 1);
    const { slope, intercept } = fitScaling(
      claims(1_500, (odds) => odds + 2),
      { shifted: true },
    );
    expect(slope).toBeCloseTo(1, 0);
    expect(intercept).toBeCloseTo(-2, 0);
  });

  test('stays moderate on a few rows that are all right, and changes nothing on none', () => {
    expect(fitScaling(range(16).map(() => ({ right: true, odds: (slope) => 2 * slope }))).slope).toBeLessThan(1.6);
    expect(fitScaling([])).toEqual({ slope: 1 });
  });
});

describe('a threshold', () => {
  test('set on 400 answers keeps its promise on new ones, and still answers many', () => {
    const fresh = honest(20_000, new Random('fresh'));
    const given = range(20).map((seed) => {
      const { threshold, lacking } = thresholdFor(honest(400, new Random(seed)), 95);
      expect(lacking).toBeUndefined();
      return fresh.filter(({ probability }) => probability >= threshold);
    });
    expect(given.filter((answers) => accuracyOf(answers) < 94.5)).toEqual([]);
    expect(given.filter(({ length }) => length > fresh.length / 3).length).toBeGreaterThan(15);
  });

  test('says how many answers it lacks, and then trusts no answer that the rows contradict', () => {
    expect(thresholdFor(alike(8, 0.99, true), 95)).toEqual({ threshold: 0.95, lacking: 15 });
    const contradicted = [...alike(30, 0.9, true), ...alike(30, 0.9, false)];
    expect(thresholdFor(contradicted, 80).threshold).toBeGreaterThan(0.9);
  });
});

test('off-topic examples raise the least closeness, but never past a fifth of the real texts', () => {
  const held = range(100).map((i) => 0.5 + i / 200);
  expect(closenessFor(held, [], 95)).toBe(held[2]);
  expect(closenessFor(held, [0.1, 0.55], 95)).toBeCloseTo(0.55);
  expect(closenessFor(held, [0.99], 95)).toBe(held[20]);
  expect(closenessFor([], [], 95)).toBeUndefined();
});

test.each([30, 300])('the interval of a score on %i rows holds the true one about 19 times in 20', (count) => {
  const gold = range(count).map((i) => ({ id: String(i), text: '', origin: USER, label: 'a' }));
  const held = range(300).filter((seed) => {
    const random = new Random(seed);
    const predicted = gold.map(() => ({ label: random.float() < 0.85 ? 'a' : 'b' }));
    const { low, high } = estimateOf('classification', { gold, predicted });
    return low <= 85 && 85 <= high;
  });
  expect(held.length).toBeGreaterThan(275);
  expect(held.length).toBeLessThan(298);
});

test('the interval of folds allows for an unknown mix only where the classes were given even rows', () => {
  const estimateFor = (sizes: number[], isRight: (label: number, row: number) => boolean) => {
    const rows = sizes.flatMap((size, label) => range(size).map((row) => ({ label, isRight: isRight(label, row) })));
    const gold = rows.map(({ label }, i) => ({ id: `${i}`, origin: 'user', text: `${i}`, label: `${label}` }));
    const predicted = rows.map(({ label, isRight }) => ({ label: isRight ? `${label}` : 'wrong' }));
    return estimateOf('classification', { gold, predicted }, true);
  };
  const even = [50, 50, 50, 50];
  const alike = estimateFor(even, (_, row) => row % 2 === 0);
  const unlike = estimateFor(even, (label) => label % 2 === 0);
  expect(unlike).toMatchObject({ mean: 50, high: alike.high });
  expect(unlike.low).toBeLessThan(alike.low - 15);
  expect(estimateFor([90, 90, 10, 10], (label) => label % 2 === 0).low).toBeCloseTo(alike.low);
});
