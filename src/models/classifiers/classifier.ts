import type { Progress } from '../../base/job.js';
import type { Labelled } from '../../data/example.js';
import { rowOf, type Floats } from '../../nn/values.js';

export interface Classifier {
  labels: string[];
  /** `[texts, labels]`; each row sums to 1. */
  probabilities(texts: readonly string[], progress?: Progress): Promise<Floats>;
  release(): Promise<void>;
}

/** A trained classifier, which `save` turns into the bytes that its loader takes. */
export interface Trained extends Classifier {
  save(): Uint8Array;
}

export function labelsIn(rows: readonly Labelled[]): string[] {
  return [...new Set(rows.map(({ label }) => label))].sort();
}

/** Turns each row of scores, times `sharpness`, into probabilities, in place. */
export function softmaxRows(scores: Floats, sharpness = 1): Floats {
  for (let i = 0; i < scores.shape[0]; i++) {
    const row = rowOf(scores, i);
    const top = row.reduce((a, b) => Math.max(a, b));
    let total = 0;
    for (let k = 0; k < row.length; k++) total += row[k] = Math.exp(sharpness * (row[k] - top));
    for (let k = 0; k < row.length; k++) row[k] /= total;
  }
  return scores;
}

/** Each text's probabilities by label. */
export async function classify(classifier: Classifier, texts: readonly string[]): Promise<Map<string, number>[]> {
  const probabilities = await classifier.probabilities(texts);
  return texts.map((_, i) => new Map(classifier.labels.map((label, k) => [label, rowOf(probabilities, i)[k]])));
}
