// What makes a model's probabilities true, and where it gives no answer. It never changes which answer is the likeliest.
import { range, sum } from '../base/collections.js';
import type { HeadName } from '../tasks/task.js';

/** A head's scores are multiplied by `slope`. For mentions and several labels the score is the log-odds, and `intercept` is added. */
export interface Scaling {
  slope: number;
  intercept?: number;
  /** For several labels: the slope of the scores under 0, whose labels are not given. */
  slopeBelow?: number;
  /** An answer that is less likely than this is not given. */
  threshold?: number;
}

export type Calibration = Partial<Record<HeadName, Scaling>> & {
  /** The accuracy that the thresholds aim at. */
  target?: number;
  /** A text that is less close than this to every class gets no label. */
  closeness?: number;
};

export const UNSCALED: Scaling = { slope: 1 };

/** Something that a model says of a held-out row. */
export interface Claim {
  right: boolean;
  /** How many claims it stands for, if not one. */
  count?: number;
  /** Its log-odds under a slope. */
  odds(slope: number): number;
}

/** Standard deviations of the priors, around no change. They keep a few rows from giving an extreme scaling. */
const DOUBT = { logSlope: 0.35, intercept: 1 };
const STEPS = { logSlope: 0.04, intercept: 0.1 };
const GRID = range(121).map((i) => i - 60);

export const sigmoid = (odds: number) => 1 / (1 + Math.exp(-odds));
const softplus = (x: number) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

/** The likeliest scaling: temperature scaling (Guo et al. 2017), or with an intercept, Platt's (1999). */
export function fitScaling(claims: readonly Claim[], { shifted = false } = {}): Scaling {
  let best = { loss: Infinity, slope: 1, intercept: 0 };
  for (const logSlope of GRID.map((i) => i * STEPS.logSlope)) {
    const slope = Math.exp(logSlope);
    const odds = claims.map((claim) => claim.odds(slope));
    for (const intercept of shifted ? GRID.map((i) => i * STEPS.intercept) : [0]) {
      const prior = ((logSlope / DOUBT.logSlope) ** 2 + (intercept / DOUBT.intercept) ** 2) / 2;
      const loss =
        prior +
        sum(claims.map(({ right, count = 1 }, i) => count * softplus((right ? -1 : 1) * (odds[i] + intercept))));
      if (loss < best.loss) best = { loss, slope, intercept };
    }
  }
  const rounded = (value: number) => Number(value.toFixed(4));
  return { slope: rounded(best.slope), ...(shifted && { intercept: rounded(best.intercept) }) };
}
