import type { Example } from '../../data/example.js';
import type { Encoded, Taught } from '../encoded.js';

/** What a person or a model says of a text. */
export type Annotations = Pick<Example, 'label' | 'labels' | 'spans'>;

export interface Guess extends Annotations {
  /** The likeliest labels, in order. */
  choices?: string[];
}

export interface Fitted {
  /** How unsure it is of each text, from 0 to 1. */
  doubt(texts: readonly Encoded[]): Promise<number[]>;
  guess(texts: readonly Encoded[]): Promise<Guess[]>;
}

/** What a model that did not learn from a row makes of it. */
export interface Audit {
  predicted: Annotations;
  /** How likely the row is to be wrong, from 0 to 1. */
  score: number;
  /** The row with its likeliest fault mended. Absent if there is no other answer to give. */
  suggested?: Annotations;
}

/** A model of one head that learns in a moment. */
export interface Learner {
  readsWords: boolean;
  fit(rows: readonly Taught[]): Promise<Fitted>;
  /** `names` are the rows that stand for the labels' names, which are never in doubt. */
  audit(rows: readonly Taught[], names: readonly Taught[]): Promise<Audit[]>;
}

/** How many of the likeliest labels are offered. */
export const CHOICES = 5;

/** The positions of the scores, the largest first. */
export const ranking = (scores: Float32Array) => [...scores.keys()].sort((a, b) => scores[b] - scores[a]);

/** How near the two largest logits are: 1 for a tie, and towards 0 as one pulls away. */
export function closeCall(logits: Float32Array): number {
  let first = -Infinity;
  let second = -Infinity;
  for (const logit of logits) {
    second = Math.max(second, Math.min(first, logit));
    first = Math.max(first, logit);
  }
  return Math.exp(second - first);
}

/** By Bayes' rule, from the model's probability for a given answer, and the chance of a slip to just that answer. */
export function chanceOfSlip(probability: number, slip: number): number {
  const wrong = slip * (1 - probability);
  return wrong / (wrong + probability);
}
