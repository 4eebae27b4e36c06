import type { Example, Prediction } from '../example.js';
import type { Problem, ProblemList } from '../problems.js';
import type { Row } from '../row.js';
import type { Matches, Scores } from './tally.js';

/** A kind of answer that a model gives. `models/heads` has the loss and the decoding of each. */
export type HeadName = 'label' | 'labels' | 'spans';

/** The part of a file's rows that holds annotations. */
export type Annotation = 'labels' | 'spans';

/** A class or an entity type, with its rows or mentions. */
export interface Count {
  name: string;
  count: number;
}

/** A side is absent where there is nothing. Both are alike for a mention with wrong bounds. */
export interface Confusion {
  gold?: string;
  predicted?: string;
}

export type ScoreColumn =
  | 'accuracy'
  | 'exactMatch'
  | 'jointMatch'
  | 'macroF1'
  | 'microF1'
  | 'precision'
  | 'recall'
  | 'spanF1'
  | 'entityF1'
  | 'wholeAccuracy'
  | 'wholeF1';

/** A row's place in a group that folds spread evenly, and how much it counts there. */
export interface Stratum {
  name: string;
  weight: number;
}

export interface TaskEntry {
  heads: HeadName[];
  /** The first is what its names, such as classes, come from. */
  annotations: Annotation[];
  /** Where `--task` names it, this settles whether a cell such as `a,b` is one label or two. */
  labelsPerRow: 'one' | 'many' | 'none';
  /** The task that takes its file, if a command names a model or an augmenter that suits only that one. */
  simpler?: 'classification';
  /** What messages call its things. */
  words: {
    task: string;
    row: string;
    label: string;
    name: [one: string, many: string];
    shots: string;
    metric: string;
    model: string;
    /** What a threshold keeps a share of. */
    answers: string;
  };

  /** How well it suits a file that `--task` says nothing of. The highest takes the file, and may say why. */
  claim(rows: readonly Row[]): { strength: number; remark?: string };
  /** What a file lacks for it, if anything. */
  lacks(rows: readonly Row[]): string | undefined;
  /** A row as training gets it, or why it is left out. `example` has its id, text and origin. */
  examplesOf(row: Row, example: Example, problems: ProblemList): Example[] | { kind: string; reason: string };
  /** `counts` are those of the training rows, largest first. */
  checkCounts(counts: Count[], examples: readonly Example[]): Problem[];

  /** The annotations of a text that is of one class and nothing more. Absent if the task has no classes. */
  labelled?(label: string): Partial<Example>;

  /** A fold never holds the whole of one. */
  classOf: (row: Example) => string;
  /** The groups that `--shots` draws it for. */
  classesOf: (row: Example) => string[];
  strataOf(rows: readonly Example[]): (row: Example) => Stratum[];
  /** What cross-validation needs at least. */
  leastToFold: string;
  /** More left-over rows than this would cost time, and choose no better. */
  mostDevRows: number;

  /** What the headline score counts. */
  match(row: Example, prediction: Prediction): Matches;
  score(rows: readonly Example[], predictions: readonly Prediction[]): Scores;
  headline: 'accuracy' | 'f1' | 'exactMatch';
  columns: ScoreColumn[];
  /** The headline score of the best constant answer, if one could score. */
  majority?(rows: readonly Example[]): number;
  confusionsIn(row: Example, prediction: Prediction): Confusion[];

  /** The cells of a prediction's line in a table. */
  show(text: string, prediction: Prediction): string[];
  /** A model's scores in a sentence. */
  describe: (scores: Pick<Scores, 'accuracy' | 'f1' | 'macroF1' | 'spanF1'>) => string;
}

// The names in the tables. A name that no table has does not compile.
export type TaskName = keyof typeof import('./table.js');
