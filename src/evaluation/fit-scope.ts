// Fits the chance that a text is in scope, from whatever is known of the traffic. Its features are counted in standard
// deviations of the held-out rows, in which the same slopes suit every data set that we tried.
import { clamp, groupBy, quantile, range, sum } from '../base/collections.js';
import { sigmoid } from '../inference/decoders.js';
import type { Scope, ScopeFeatures } from '../inference/scope.js';
import { meanAndSd } from './statistics.js';

/** With as many texts out of scope as in it. */
const USUAL = { closeness: 1.2, odds: 0.6, intercept: 1 };
/** Standard deviations of the priors around those, and around 0 for a label's own term. */
const DOUBT = { slope: 0.7, intercept: 2, label: 0.7 };
/** Rows that are all alike would make the least difference count. */
const LEAST_SD = { closeness: 0.04, odds: 1 };
const FEWEST_ROWS = 8;
/** The share of out-of-scope texts that score above the median held-out row. */
const PASSING = 0.07;
const SHARE = { least: 0.02, most: 0.8 };
const ROUNDS = 200;

export interface Evidence {
  /** Held-out rows that have a label. */
  inScope: ScopeFeatures[];
  /** The out-of-scope rows of the same sample. */
  outOfScope: ScopeFeatures[];
  /** Without those: unlabelled texts of the traffic. */
  traffic: ScopeFeatures[];
  /** With neither: the share of the traffic that is taken to be out of scope. */
  assumed?: number;
  labels: number;
}

/** A weight, its prior's standard deviation, and the rows in which its feature is not 0. */
interface Term {
  weight: number;
  doubt: number;
  values: [row: number, value: number][];
}

/** The likeliest weights of a logistic regression under normal priors around the given ones, by coordinate descent. */
function fitLogistic(terms: Term[], targets: number[]): number[] {
  const weights = terms.map(({ weight }) => weight);
  const odds = targets.map(() => 0);
  for (const { weight, values } of terms) for (const [row, value] of values) odds[row] += weight * value;
  for (let round = 0; round < ROUNDS; round++) {
    terms.forEach(({ weight, doubt, values }, k) => {
      const pull = sum(values.map(([row, value]) => value * (targets[row] - sigmoid(odds[row]))));
      // The loss never curves more than this, so no step overshoots.
      const curvature = sum(values.map(([, value]) => value ** 2 / 4)) + 1 / doubt ** 2;
      const step = (pull - (weights[k] - weight) / doubt ** 2) / curvature;
      weights[k] += step;
      for (const [row, value] of values) odds[row] += step * value;
    });
  }
  return weights;
}

/** Half of the texts in scope score above the median held-out row, and few others do. */
function estimateShare(held: number[], traffic: number[]): number {
  const median = quantile(held, 0.5);
  const above = traffic.filter((score) => score >= median).length / traffic.length;
  return clamp((0.5 - above) / (0.5 - PASSING), SHARE.least, SHARE.most);
}

/** `share` is that of the traffic which is out of scope. */
export function fitScope(evidence: Evidence): { scope: Scope; share: number } | undefined {
  const { inScope, outOfScope, traffic, assumed, labels } = evidence;
  if (inScope.length < FEWEST_ROWS) return undefined;
  const [closeness, odds] = (['closeness', 'odds'] as const).map((name) => {
    const { mean, sd: own } = meanAndSd(inScope.map((row) => row[name]));
    const sd = Math.max(own, LEAST_SD[name]);
    return { mean, sd, of: (row: ScopeFeatures) => (row[name] - mean) / sd };
  });
  const usualScore = (row: ScopeFeatures) => USUAL.closeness * closeness.of(row) + USUAL.odds * odds.of(row);
  const rows = [...inScope, ...outOfScope];
  const unlabelled = traffic.length > 0 ? estimateShare(inScope.map(usualScore), traffic.map(usualScore)) : assumed;
  const share = outOfScope.length > 0 ? outOfScope.length / rows.length : unlabelled;
  if (share === undefined) return undefined;

  const byLabel = groupBy(rows.keys(), (i) => rows[i].label);
  const column = (of: (row: ScopeFeatures) => number): Term['values'] => rows.map((row, i) => [i, of(row)]);
  const shared: Term[] = [
    { weight: USUAL.closeness, doubt: DOUBT.slope, values: column(closeness.of) },
    { weight: USUAL.odds, doubt: DOUBT.slope, values: column(odds.of) },
    { weight: USUAL.intercept + Math.log((1 - share) / share), doubt: DOUBT.intercept, values: column(() => 1) },
  ];
  const ofLabel = (k: number): Term => ({
    weight: 0,
    doubt: DOUBT.label,
    values: (byLabel.get(k) ?? []).map((i) => [i, 1]),
  });
  const targets = rows.map((_, i) => Number(i < inScope.length));
  const [first, second, intercept, ...own] =
    outOfScope.length > 0
      ? fitLogistic([...shared, ...range(labels).map(ofLabel)], targets)
      : shared.map(({ weight }) => weight);
  const slopes = { closeness: first / closeness.sd, odds: second / odds.sd };
  const scope = { ...slopes, intercept: intercept - slopes.closeness * closeness.mean - slopes.odds * odds.mean };
  return { share, scope: own.length > 0 ? { ...scope, byLabel: own } : scope };
}
