// How likely a text is to belong to any class at all. `templates/python/main.py` repeats it.
import { argmax, clamp } from '../base/collections.js';
import type { Prediction } from '../data/example.js';
import { rowOf } from '../nn/values.js';
import { sigmoid, type Calibration } from './decoders.js';
import type { Outputs } from './outputs.js';

/** A logistic regression on a text's features. */
export interface Scope {
  closeness: number;
  odds: number;
  intercept: number;
  /** What is added for each label, where that is the likeliest. */
  byLabel?: number[];
}

export type ScopedCalibration = Calibration & { scope?: Scope };

export interface ScopeFeatures {
  closeness: number;
  /** The position of the likeliest label, and its log-odds. */
  label: number;
  odds: number;
}

/** Past these log-odds, a probability in float32 is mostly rounding. */
const MOST_ODDS = 9;

export function featuresOf({ labels, scores }: Outputs, text: number, { probabilities }: Prediction): ScopeFeatures {
  const label = argmax(rowOf(scores.logits!, text));
  const probability = probabilities![labels[label]];
  const odds = clamp(Math.log(probability / (1 - probability)), -MOST_ODDS, MOST_ODDS);
  return { closeness: scores.closeness?.data[text] ?? 0, label, odds };
}

const scopeOdds = (scope: Scope, { closeness, label, odds }: ScopeFeatures) =>
  scope.closeness * closeness + scope.odds * odds + scope.intercept + (scope.byLabel?.[label] ?? 0);

/** Each label's probability times that of being in scope. The text `isOut` if that is likelier than every label. */
export function withinScope(scope: Scope, features: ScopeFeatures, prediction: Prediction) {
  const inScope = sigmoid(scopeOdds(scope, features));
  const shares = Object.entries(prediction.probabilities!).map(([label, share]) => [label, inScope * share] as const);
  const scaled: Prediction = { ...prediction, probabilities: Object.fromEntries(shares) };
  if (scaled.probability !== undefined) scaled.probability *= inScope;
  return { prediction: scaled, isOut: inScope * sigmoid(features.odds) < 1 - inScope };
}
