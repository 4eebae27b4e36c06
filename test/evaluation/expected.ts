import { readFileSync } from 'node:fs';

interface ScoreCase<T> {
  gold: T;
  predicted: T;
  /** Accuracy, precision, recall and F1. */
  overall: number[];
  /** Precision, recall, F1 and support, in the order of the sorted labels. */
  byLabel: number[][];
}

/** What test/fixtures/evaluation/make.py saved. */
export const expected = JSON.parse(
  readFileSync(new URL('../fixtures/evaluation/expected.json', import.meta.url), 'utf8'),
) as {
  classes: ScoreCase<string>[];
  entities: ScoreCase<string[]>[];
  pairedT: { differences: number[]; p: number }[];
  tCritical: { degrees: number; t: number }[];
  mcnemar: { fixed: number; broken: number; p: number }[];
  holm: { p: number[]; adjusted: number[] }[];
};
