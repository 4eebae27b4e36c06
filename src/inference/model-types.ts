// The types of a loaded model. The file imports nothing, as every export has its declarations.

/** In UTF-16 units, so that `text.slice(start, end)` is what it covers. */
interface Range {
  start: number;
  end: number;
}

export interface TrainingRow {
  text: string;
  label?: string;
  labels?: string[];
}

export interface WeightedWord extends Range {
  /** By how much the answer's probability falls without the word. */
  weight: number;
}

export interface Because {
  /** The training rows that are most like the text, the nearest first. An export holds none. */
  rows: TrainingRow[];
  /** The heaviest first. */
  words: WeightedWord[];
}

export interface Explained {
  text: string;
  because?: Because;
}

export interface ClassPrediction<Label extends string = string> extends Explained {
  /** Null if the text is blank, or if the model withholds its answer. */
  label: Label | null;
  /** Of the likeliest label. */
  probability: number;
  probabilities: Record<Label, number>;
}

export interface LabelsPrediction<Label extends string = string> extends Explained {
  /** The likeliest first. It may be empty. */
  labels: Label[];
  /** Of every label. Each stands by itself, so they do not sum to 1. */
  probabilities: Record<Label, number>;
}

export interface PredictedSpan<Type extends string = string> extends Range {
  type: Type;
  text: string;
  probability: number;
  /** Only where the mention stands for another text. */
  value?: string;
  role?: string;
}

export interface SpanPrediction<Type extends string = string> extends Explained {
  spans: PredictedSpan<Type>[];
}

export type JointPrediction<Label extends string = string, Type extends string = string> = ClassPrediction<Label> &
  SpanPrediction<Type>;

/** What a model of each task gives for a text. */
export interface Predictions<Label extends string = string, Type extends string = string> {
  classification: ClassPrediction<Label>;
  'multi-label': LabelsPrediction<Label>;
  ner: SpanPrediction<Type>;
  joint: JointPrediction<Label, Type>;
}

/** A text, a text with its own tokens, or an object with some of the model's `textColumns`, such as a title and a body. */
export type Input = string | { text: string; tokens?: Range[] } | Record<string, unknown>;

export interface PredictOptions {
  /** It takes the place of the model's own rules for withholding an answer. */
  threshold?: number;
  /** Adds `because` to each prediction, for which a text is read up to 50 times. */
  explain?: boolean;
}

export interface Predictor<
  Task extends keyof Predictions,
  Label extends string = string,
  Type extends string = string,
> {
  task: Task;
  /** The classes, or the entity types of a model that has no classes. */
  labels: (Task extends 'ner' ? Type : Label)[];
  /** The columns that made its training texts, unless there was only `text`. */
  textColumns?: string[];
  /** One prediction for each text. */
  predict<const Texts extends readonly Input[]>(
    texts: Texts,
    options?: PredictOptions,
  ): Promise<{ -readonly [Position in keyof Texts]: Predictions<Label, Type>[Task] }>;
  /** The `count` training rows that are most like a text, the nearest first. An export holds none. */
  nearestRows(text: string, count: number): Promise<TrainingRow[]>;
  /** Frees the memory that the garbage collector does not see. */
  release(): Promise<void>;
}

export type LoadedModel = { [Task in keyof Predictions]: Predictor<Task> }[keyof Predictions];
