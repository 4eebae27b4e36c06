import type { Account } from '../augmenters/account.js';
import type { Judged, Outcome } from '../evaluation/compare.js';
import type { LabelScores } from '../evaluation/scores.js';
import type { AugmenterName, RuleSettings } from '../spec/augmenters.js';
import type { ModelName, Task } from '../spec/models.js';
import type { BlobId, Source } from '../spec/run-spec.js';

export interface Spread {
  mean: number;
  sd: number;
}

/** One model with one augmenter at one training size, over the seeds. Scores are from 0 to 100. */
export interface Result {
  model: ModelName;
  augmenter: AugmenterName;
  shots: number | null;
  seeds: number;
  accuracy: Spread;
  /** Macro-F1 for classes, and span micro-F1 for entities. */
  f1: Spread;
  precision: Spread;
  recall: Spread;
  /** Means over seeds. */
  byLabel: LabelScores[];
  bySeed: { seed: number; accuracy: number; f1: number }[];
  /** With the rows that occur in train, if there are any. */
  wholeFile?: { accuracy: Spread; f1: Spread };
  /** Accuracy or span F1 on the rows that choose `best`. */
  selectionScore?: number;
  /** Against the same model with `none`. */
  comparison?: Judged;
  /** Rows added, as a mean over samples. Rules add theirs afresh at each epoch, and have none here. */
  added?: number;
  /** For each sample. */
  settings?: RuleSettings[];
}

export interface RunReport {
  command: 'run';
  task: Task;
  /** Of the best model, with its most promising augmenter. */
  verdict: Outcome;
  verdictOn?: { model: ModelName; augmenter: AugmenterName };
  best: { model: ModelName; augmenter: AugmenterName };
  results: Result[];
  scoredOn: Source;
  chosenOn?: Source;
  /** Rows scored, and rows left out because they occur in train, as means over seeds. */
  rows: number;
  overlap: number;
  /** The accuracy of always answering the commonest class of train. */
  majority?: number;
  /** Classes or types of train that no scored row has. */
  notEvaluated: string[];
}

export interface AugmentReport {
  command: 'augment';
  task: Task;
  augmenter: AugmenterName;
  rows: BlobId;
  account: Account;
}

export type Report = RunReport | AugmentReport;
