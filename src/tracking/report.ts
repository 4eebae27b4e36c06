import type { Account } from '../augmenters/account.js';
import type { Judged, Outcome } from '../evaluation/compare.js';
import type { LabelScores } from '../evaluation/scores.js';
import type { AugmenterName, RuleSettings } from '../spec/augmenters.js';
import type { Measures, Pairing } from '../spec/cells.js';
import type { ModelName, Task } from '../spec/models.js';
import type { BlobId, RunSpec, Source } from '../spec/run-spec.js';
import { titleOf, type Variant } from '../spec/settings.js';

export interface Spread {
  mean: number;
  sd: number;
}

/** A model with an augmenter. The variants are the settings that a grid gave them. */
export interface Choice {
  model: ModelName;
  augmenter: AugmenterName;
  modelVariant?: Variant;
  augmenterVariant?: Variant;
}

export function choiceOf({ models, augmenters }: RunSpec, at: Pairing): Choice {
  const [model, augmenter] = [models[at.model], augmenters[at.augmenter]];
  return {
    model: model.name,
    augmenter: augmenter.name,
    modelVariant: model.variant,
    augmenterVariant: augmenter.variant,
  };
}

export function choiceTitle({ model, modelVariant, augmenter, augmenterVariant }: Choice): string {
  return `${titleOf(model, modelVariant)} with ${titleOf(augmenter, augmenterVariant)}`;
}

/** One choice at one training size, over the seeds. Scores are from 0 to 100. */
export interface Result extends Choice, Measures {
  /** The data set's name in a grid. */
  data?: string;
  shots: number | null;
  /** Those that have finished. */
  seeds: number;
  /** Only while some have not. */
  plannedSeeds?: number;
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

export const headlineOf = (task: Task, result: Result): Spread => (task === 'ner' ? result.f1 : result.accuracy);

/** What a run found on one data set. */
export interface Findings {
  data?: string;
  task: Task;
  /** Of the best model, with its most promising augmenter. */
  verdict: Outcome;
  verdictOn?: Choice;
  best: Choice;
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

/** Of a grid with several data sets: the findings on the first, the results of all, and the findings on each. */
export interface RunReport extends Findings {
  command: 'run';
  datasets?: Omit<Findings, 'results'>[];
}

export function joinFindings(all: Findings[]): RunReport {
  const datasets = all.length > 1 ? all.map(({ results, ...rest }) => rest) : undefined;
  return { command: 'run', ...all[0], results: all.flatMap(({ results }) => results), datasets };
}

export function findingsIn(report: RunReport): Findings[] {
  const withResults = (each: Omit<Findings, 'results'>) => ({
    ...each,
    results: report.results.filter(({ data }) => data === each.data),
  });
  return report.datasets?.map(withResults) ?? [report];
}

export interface AugmentReport {
  command: 'augment';
  task: Task;
  augmenter: AugmenterName;
  rows: BlobId;
  account: Account;
}

export type Report = RunReport | AugmentReport;

/** The result of a choice at the largest size that has one. */
export const resultOf = ({ results }: Findings, choice: Choice) =>
  results.findLast((result) => choiceTitle(result) === choiceTitle(choice))!;
