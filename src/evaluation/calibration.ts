// What makes a model's probabilities true, and where it gives no answer. It never changes which answer is the likeliest.
import { argmax, groupBy, range, sum } from '../base/collections.js';
import type { Example, Prediction, Span } from '../data/example.js';
import type { HeadName } from '../data/tasks/task.js';
import { mentionsIn, type Scaling } from '../inference/decoders.js';
import type { Outputs } from '../inference/outputs.js';
import { rowOf } from '../nn/values.js';
import type { Judged } from './answering.js';

/** A model's outputs for rows whose truth is known. */
export interface Held {
  outputs: Outputs;
  rows: readonly Example[];
}

interface Calibrator {
  /** The scaling under which a head's probabilities fit some held-out rows. */
  calibrate(held: readonly Held[]): Scaling;
  /** Its answers in a prediction, against the row's truth. */
  judge: (row: Example, prediction: Prediction) => Judged[];
}

/** Something that a model says of a held-out row. */
interface Claim {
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

const labelCalibrator: Calibrator = {
  calibrate: (held) =>
    fitScaling(
      held.flatMap(({ outputs: { labels, scores }, rows }) =>
        rows.map((row, i) => {
          const logits = rowOf(scores.logits!, i);
          const best = argmax(logits);
          const gaps = logits.filter((_, k) => k !== best).map((logit) => logit - logits[best]);
          return {
            right: labels[best] === row.label,
            odds: (slope: number) => -Math.log(sum(gaps.map((gap) => Math.exp(slope * gap))) + 1e-30),
          };
        }),
      ),
    ),

  judge: (row, { label, probability }) =>
    label === null ? [] : [{ probability: probability!, right: label === row.label }],
};

/** Calibration takes logits that are this close for equal, as there is one for every row and label. */
const LOGIT_STEP = 0.05;

const labelsCalibrator: Calibrator = {
  calibrate(held) {
    const pairs = held.flatMap(({ outputs: { labels, scores }, rows }) =>
      rows.flatMap((row, i) =>
        Array.from(rowOf(scores.logits!, i), (logit, k) => ({
          right: row.labels!.includes(labels[k]),
          step: Math.round(logit / LOGIT_STEP),
        })),
      ),
    );
    const claimsOf = (some: typeof pairs, intercept = 0) =>
      Array.from(
        groupBy(some, ({ right, step }) => 2 * step + Number(right)).values(),
        ({ 0: { right, step }, length: count }) => ({
          right,
          count,
          odds: (slope: number) => slope * step * LOGIT_STEP + intercept,
        }),
      );
    // The labels that are not given are many more, and would decide a scaling that both sides shared.
    const given = pairs.filter(({ step }) => step > 0);
    const others = pairs.filter(({ step }) => step <= 0);
    const scaling = fitScaling(claimsOf(given), { shifted: true });
    return { ...scaling, slopeBelow: fitScaling(claimsOf(others, scaling.intercept)).slope };
  },

  judge: (row, { labels, probabilities }) =>
    labels!.map((label) => ({ probability: probabilities![label], right: row.labels?.includes(label) ?? false })),
};

const isAmong = (spans: readonly Span[] = [], { start, end, type }: Span) =>
  spans.some((span) => span.start === start && span.end === end && span.type === type);

const spansCalibrator: Calibrator = {
  calibrate(held) {
    const claims = held.flatMap(({ outputs, rows }) =>
      mentionsIn(outputs, rows, (odds) => odds).flatMap(({ spans }, i) =>
        (rows[i].spans ? spans : []).map((span) => ({
          right: isAmong(rows[i].spans, span),
          odds: (slope: number) => slope * span.probability!,
        })),
      ),
    );
    return fitScaling(claims, { shifted: true });
  },

  judge: (row, { spans }) =>
    (row.spans ? spans! : []).map((span) => ({ probability: span.probability!, right: isAmong(row.spans, span) })),
};

export const CALIBRATORS: Record<HeadName, Calibrator> = {
  label: labelCalibrator,
  labels: labelsCalibrator,
  spans: spansCalibrator,
};
