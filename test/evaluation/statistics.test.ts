import { expect, test } from '@jest/globals';
import { holm, mcnemarTest, meanAndSd, pairedTTest, tCritical } from '../../src/evaluation/statistics.js';
import { expected } from './expected.js';

test.each(expected.pairedT)('the paired t-test equals SciPy on $differences', ({ differences, p }) => {
  expect(pairedTTest(differences)! / p).toBeCloseTo(1, 8);
});

test.each(expected.tCritical)('the critical t equals SciPy at $degrees degrees of freedom', ({ degrees, t }) => {
  expect(tCritical(0.05, degrees)).toBeCloseTo(t, 6);
});

test.each(expected.mcnemar)('McNemar equals statsmodels on $fixed against $broken', ({ fixed, broken, p }) => {
  expect(mcnemarTest(fixed, broken) / p).toBeCloseTo(1, 8);
});

test.each(expected.holm)('Holm equals statsmodels on $p', ({ p, adjusted }) => {
  expect(holm(p)).toEqual(adjusted.map((value) => expect.closeTo(value, 12)));
});

test('there is no t-test without spread', () => {
  expect(pairedTTest([3])).toBeUndefined();
  expect(pairedTTest([0.1, 0.1, 0.1])).toBeUndefined();
});

test('the standard deviation is that of a sample', () => {
  expect(meanAndSd([2, 4, 6])).toEqual({ mean: 4, sd: 2 });
  expect(meanAndSd([7])).toEqual({ mean: 7, sd: 0 });
});
