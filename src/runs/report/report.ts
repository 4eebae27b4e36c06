import type { Account } from '../../augmenters/account.js';
import type { AugmenterName, RuleSettings } from '../../augmenters/spec.js';
import type { BlobId } from '../../base/hash.js';
import { TASKS } from '../../data/tasks/index.js';
import type { LabelScores } from '../../data/tasks/tally.js';
import type { Confusion, TaskName } from '../../data/tasks/task.js';
import type { Tested, Verdict } from '../../evaluation/compare.js';
import type { Estimate } from '../../evaluation/estimate.js';
import type { Assessment, Fitted } from '../../evaluation/trust.js';
import type { Use } from '../../llm/use.js';
import { methodTitle, type Measures, type Method } from '../../pipelines/cells.js';
import type { ModelSize, Split } from '../../pipelines/spec.js';

export interface Spread {
  mean: number;
  sd: number;
}

/** One method at one training size, over the seeds. Scores are from 0 to 100. */
export interface Result extends Method, Measures {
  /** The data set's name in a grid. */
  data?: string;
  shots: number | null;
  /** Set if `shots` took the whole file: the rows of its largest class, or its sentences. */
  available?: number;
  /** Those that have finished. */
  seeds: number;
  /** Only while some have not. */
  plannedSeeds?: number;
  accuracy: Spread;
  /** Macro-F1 for classes, and micro-F1 for several labels and for entities. */
  f1: Spread;
  precision: Spread;
  recall: Spread;
  /** Where rows have several labels. */
  macroF1?: Spread;
  /** Of the entities, where rows have a label too. */
  spanF1?: Spread;
  /** There too: the rows whose label and mentions are all right. Release 0.3.0 and earlier went by accuracy. */
  exactMatch?: Spread;
  /** Means over seeds. */
  byLabel: LabelScores[];
  /** The same for the entities of `spanF1`. */
  byType?: LabelScores[];
  bySeed: { seed: number; accuracy: number; f1: number }[];
  /** With the rows that occur in train, if there are any. */
  wholeFile?: { accuracy: Spread; f1: Spread };
  /** The headline score on the rows that choose `best`. */
  selectionScore?: number;
  /** Against the same model with the first augmenter, which in `run` is `none`. */
  comparison?: Tested;
  /** Against the same model with the augmenter's control, if it has one. */
  overControl?: Tested;
  /** Rows added, as a mean over samples. Rules add theirs afresh at each epoch, and have none here. */
  added?: number;
  /** For each sample. */
  settings?: RuleSettings[];
}

/** A training size as it was, which may be less than was asked for. */
export const sizeOf = ({ shots, available }: Pick<Result, 'shots' | 'available'>) =>
  available ? `all ${available}` : String(shots ?? 'all');

export const sizeTitle = (task: TaskName, size: Pick<Result, 'shots' | 'available'>) =>
  `${sizeOf(size)} ${size.shots ? TASKS[task].words.shots : 'rows'}`;

export const headlineOf = (task: TaskName, result: Result): Spread => result[TASKS[task].headline] ?? result.accuracy;

/** The name of that score. */
export const metricOf = ({ task, results }: Pick<Findings, 'task' | 'results'>) =>
  results.every((result) => result[TASKS[task].headline]) ? TASKS[task].words.metric : 'accuracy';

/** The method of a final model. Before store format 4 it had no `score`. */
export type FinalModel = Method & { score?: Estimate; weight?: ModelSize };

/** How far the best model's probabilities can be trusted, on rows that did not calibrate it. */
export interface Trust extends Partial<Assessment>, Omit<Fitted, 'calibration'> {
  target?: number;
  threshold?: number;
}

/** What a run found on one data set. */
export interface Findings {
  data?: string;
  task: TaskName;
  /** Of the best model, with its most promising augmenter. */
  verdict: Verdict;
  verdictOn?: Method;
  best: FinalModel;
  student?: FinalModel;
  trust?: Trust;
  /** Of `train`: the score of its model. It is absent where names alone were given. */
  score?: Estimate;
  /** Of `train`, if its augmenter brought rows. Without a `gain`, the score is that of the model without them. */
  newRows?: { written: number; kept: number; gain?: number };
  /** What its steps asked of endpoints. */
  use?: Use;
  /** If there are several seeds: the result of the first alone, which trained the final model. */
  firstSeed?: Result;
  /** Set if the rows are so few that those of a large model would help, and it has none of them. */
  fewRows?: true;
  /** The final model's commonest mistake on its weakest classes. */
  confused?: Confusion & { count: number };
  /** The classes that have fewer rows than the largest `shots`. */
  fewerThanShots?: string[];
  /** The method that is best in general, if the rows that choose clearly favoured `best` over it. */
  overruled?: Method;
  /** Set where `best` is that of the ranks, unless `overruled`. Before store format 4 the top score chose. */
  ranked?: true;
  /** Empty, and `scoredOn` absent, where names alone were given. */
  results: Result[];
  scoredOn?: Split;
  chosenOn?: Split;
  /** Rows scored, and rows left out because they occur in train, for the final model's seed. */
  rows: number;
  overlap: number;
  /** The accuracy of always answering the commonest class of train. */
  majority?: number;
  /** Classes or types of train that no scored row has. */
  notEvaluated: string[];
}

/** Of a grid with several data sets: the findings on the first, the results of all, and the findings on each. */
export interface RunReport extends Findings {
  command: 'train' | 'run';
  datasets?: Omit<Findings, 'results'>[];
}

export function joinFindings(command: RunReport['command'], all: Findings[]): RunReport {
  const datasets = all.length > 1 ? all.map(({ results, ...rest }) => rest) : undefined;
  return { ...all[0], command, results: all.flatMap(({ results }) => results), datasets };
}

/** Those on each data set. A report of `augment` has none. */
export function findingsIn(report?: Report): Findings[] {
  if (!report || report.command === 'augment') return [];
  const withResults = (each: Omit<Findings, 'results'>) => ({
    ...each,
    results: report.results.filter(({ data }) => data === each.data),
  });
  return report.datasets?.map(withResults) ?? [report];
}

export interface AugmentReport {
  command: 'augment';
  task: TaskName;
  augmenter: AugmenterName;
  rows: BlobId;
  account: Account;
  use?: Use;
}

export type Report = RunReport | AugmentReport;

/** The result of a method at the largest size that has one. A model of `train` may have been scored without its new rows. */
export const resultOf = ({ results }: Findings, method: Method) =>
  results.findLast((result) => methodTitle(result) === methodTitle(method)) ?? results[0];

/** The scores of the model that a run keeps. */
export const finalResultOf = (findings: Findings) => findings.firstSeed ?? resultOf(findings, findings.best);

export const finalScoreOf = (findings: Findings) =>
  findings.results.length > 0 ? headlineOf(findings.task, finalResultOf(findings)).mean : undefined;

const WEAKEST = 3;

/** The few labels that a model does worst on, the worst first. */
export function weakestOf(byLabel: LabelScores[]): LabelScores[] {
  const scored = byLabel.filter(({ support }) => support > 0);
  return scored
    .filter(({ f1 }) => f1 < 100)
    .sort((a, b) => a.f1 - b.f1 || b.support - a.support)
    .slice(0, Math.min(WEAKEST, scored.length - 1));
}

/** Whether each seed has training rows of its own. */
export const isDrawn = ({ shots, available }: Result) => shots !== null && available === undefined;

/** An augmenter has helped only if it beats its control too, and has hurt if it loses to either. */
export function verdictOn({ comparison, overControl = comparison }: Result): Verdict {
  if (comparison?.outcome === 'hurt' || overControl?.outcome === 'hurt') return 'hurt';
  return comparison?.outcome === 'helped' && overControl?.outcome === 'helped' ? 'helped' : 'no clear difference';
}
