import { InputError } from '../base/errors.js';
import type { Range } from '../data/example.js';
import { formatCount, LIMITS } from '../data/limits.js';
import { classify, type Classifier } from '../models/classifiers/classifier.js';
import { Learners } from '../models/learners.js';
import type { Tagger } from '../models/taggers/tagger.js';
import type { Precision } from '../spec/engine.js';
import { MODELS, type Task } from '../spec/models.js';
import type { ModelSource } from './source.js';

export interface ClassPrediction {
  text: string;
  /** Null if the text is blank, or if no label reaches the threshold. */
  label: string | null;
  /** Of the likeliest label. */
  probability: number;
  probabilities: Record<string, number>;
}

export interface SpanPrediction {
  text: string;
  /** `text.slice(start, end)` is the mention. */
  spans: { start: number; end: number; type: string; text: string; probability: number }[];
}

/** A text, or a text with its own tokens. */
export type Input = string | { text: string; tokens?: Range[] };

interface Model<Kind extends Task, Prediction> {
  task: Kind;
  /** The classes, or the entity types. */
  labels: string[];
  /** One prediction for each text. A label or a mention that is less likely than `threshold` is left out. */
  predict(texts: readonly Input[], options?: { threshold?: number }): Promise<Prediction[]>;
  /** Frees the native memory. */
  release(): Promise<void>;
}

export type LoadedModel = Model<'classification', ClassPrediction> | Model<'ner', SpanPrediction>;

function checked(inputs: readonly Input[], threshold: number): Exclude<Input, string>[] {
  if (!(threshold >= 0 && threshold <= 1)) throw new InputError('--threshold must be a number from 0 to 1');
  if (typeof (inputs as unknown) === 'string') throw new InputError('predict takes an array of texts.');
  return inputs.map((input, i) => {
    const row = typeof input === 'string' ? { text: input } : input;
    if (typeof row?.text === 'string' && row.text.length <= LIMITS.textCharacters) return row;
    throw new InputError(`Text ${i + 1} is not a string of at most ${formatCount(LIMITS.textCharacters)} characters.`);
  });
}

/** An export without checksums may be damaged unnoticed. */
function finite(probability: number | undefined): number {
  if (Number.isFinite(probability)) return probability!;
  throw new InputError('The model gives no numbers, so its weights are damaged. Copy or export it again.');
}

async function labelAll(
  classifier: Classifier,
  rows: { text: string }[],
  threshold: number,
): Promise<ClassPrediction[]> {
  const answers = await classify(
    classifier,
    rows.map(({ text }) => text.trim()),
  );
  return rows.map(({ text }, i) => {
    const ranked = [...answers[i]].sort((a, b) => b[1] - a[1]);
    for (const [, each] of ranked) finite(each);
    const [[label, probability]] = ranked;
    return {
      text,
      label: text.trim() && probability >= threshold ? label : null,
      probability,
      probabilities: Object.fromEntries(ranked),
    };
  });
}

async function tagAll(tagger: Tagger, rows: Exclude<Input, string>[], threshold: number): Promise<SpanPrediction[]> {
  const found = await tagger.tag(rows, { withProbabilities: true });
  return rows.map(({ text }, i) => ({
    text,
    spans: found[i]
      .map(({ start, end, type, probability }) => ({
        start,
        end,
        type,
        text: text.slice(start, end),
        probability: finite(probability),
      }))
      .filter(({ probability }) => probability >= threshold),
  }));
}

export async function predictorOf({ model, saved, locator }: ModelSource, precision?: Precision): Promise<LoadedModel> {
  const learners = new Learners(locator, precision);
  const loaded = await learners.load(model, saved);
  const release = () => loaded.release().then(() => learners.release());
  return {
    task: MODELS[model.name].task,
    labels: 'tag' in loaded ? loaded.types : loaded.labels,
    async predict(inputs: readonly Input[], { threshold = 0 } = {}) {
      const rows = checked(inputs, threshold);
      return 'tag' in loaded ? tagAll(loaded, rows, threshold) : labelAll(loaded, rows, threshold);
    },
    release,
  } as LoadedModel;
}
