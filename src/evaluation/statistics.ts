import tCdf from '@stdlib/stats-base-dists-t-cdf';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { clamp, range, sum } from '../base/collections.js';

/** A p-value too small to tell from zero is reported as this. */
const SMALLEST_P = 1e-300;

/** Student's t is the normal distribution by now. */
const MOST_DEGREES = 1e6;

const bounded = (p: number) => clamp(p, SMALLEST_P, 1);

/** The standard deviation is the sample's, and 0 for one value. */
export function meanAndSd(values: readonly number[]): { mean: number; sd: number } {
  const mean = sum(values) / values.length;
  const squares = sum(values.map((value) => (value - mean) ** 2));
  return { mean, sd: values.length < 2 ? 0 : Math.sqrt(squares / (values.length - 1)) };
}

/** An estimated variance and its degrees of freedom. */
export interface Variance {
  value: number;
  degrees: number;
}

/** The sum of independent variances, with Satterthwaite's degrees of freedom (1946). */
export function satterthwaite(parts: readonly Variance[]): Variance {
  const value = sum(parts.map((part) => part.value));
  const degrees = value ** 2 / sum(parts.map((part) => part.value ** 2 / part.degrees));
  return { value, degrees: Math.min(MOST_DEGREES, degrees) };
}

/** The two-sided p-value of Student's t. */
export function tTail(t: number, degrees: number): number {
  return bounded(2 * tCdf(-Math.abs(t), degrees));
}

/** The t whose two-sided p-value is `p`. */
export const tCritical = (p: number, degrees: number): number => tQuantile(1 - p / 2, degrees);

/** The two-sided paired t-test. It is undefined unless the differences vary by more than rounding. */
export function pairedTTest(differences: readonly number[]): number | undefined {
  const { mean, sd } = meanAndSd(differences);
  return sd < 1e-12 ? undefined : tTail((mean / sd) * Math.sqrt(differences.length), differences.length - 1);
}

/** McNemar's exact two-sided test: the binomial tail of the rows that one system alone gets right. */
export function mcnemarTest(fixed: number, broken: number): number {
  const rows = fixed + broken;
  let logTerm = -rows * Math.LN2;
  let tail = 0;
  for (let k = 0; k <= Math.min(fixed, broken); k++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((rows - k) / (k + 1));
  }
  return bounded(2 * tail);
}

/** Holm's step-down adjustment (1979), in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let floor = 0;
  range(pValues.length)
    .sort((a, b) => pValues[a] - pValues[b])
    .forEach((index, rank) => {
      floor = Math.max(floor, (pValues.length - rank) * pValues[index]);
      adjusted[index] = Math.min(1, floor);
    });
  return adjusted;
}

/** Wilson's interval (1927) for a share of `count` trials, `z` standard errors wide on each side. */
export function wilson(share: number, count: number, z: number): { low: number; high: number } {
  const pull = z ** 2 / count;
  const middle = (share + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4) / (1 + pull);
  return { low: Math.max(0, middle - half), high: Math.min(1, middle + half) };
}
