import { InputError } from '../base/errors.js';
import type { Prediction, Range } from '../data/example.js';
import { formatCount, LIMITS } from '../data/limits.js';
import { decode } from '../models/heads/index.js';
import { typesOf } from '../models/heads/tag-set.js';
import { blendOf, loadMembers } from '../models/load.js';
import type { Outputs, Vocabulary } from '../models/model.js';
import { Pretrained } from '../models/pretrained.js';
import type { Precision } from '../spec/engine.js';
import type { TaskName } from '../spec/names.js';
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

interface Predictor<Kind extends TaskName, Answer> {
  task: Kind;
  /** The classes, or the entity types. */
  labels: string[];
  /** One prediction for each text. A label or a mention that is less likely than `threshold` is left out. */
  predict(texts: readonly Input[], options?: { threshold?: number }): Promise<Answer[]>;
  /** Frees the native memory. */
  release(): Promise<void>;
}

export type LoadedModel = Predictor<'classification', ClassPrediction> | Predictor<'ner', SpanPrediction>;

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
function assertFinite({ scores }: Outputs): void {
  if (Object.values(scores).every(({ data }) => data.every(Number.isFinite))) return;
  throw new InputError('The model gives no numbers, so its weights are damaged. Copy or export it again.');
}

/** A prediction with its text, less what is under the threshold. */
function answerTo(text: string, { label, spans, ...rest }: Prediction, threshold: number) {
  const likely = spans?.filter(({ probability }) => probability! >= threshold);
  return {
    text,
    ...(label !== undefined && { label: text.trim() && rest.probability! >= threshold ? label : null }),
    ...rest,
    ...(likely && {
      spans: likely.map(({ probability, ...span }) => ({
        ...span,
        text: text.slice(span.start, span.end),
        probability,
      })),
    }),
  };
}

/** A model's classes, or else its entity types. */
export const namesOf = ({ labels, tags }: Vocabulary) => (labels.length > 0 ? labels : typesOf(tags));

export async function predictorOf(
  { task, model, saved, locate }: ModelSource,
  precision?: Precision,
): Promise<LoadedModel> {
  const pretrained = new Pretrained(locate, precision);
  const loaded = blendOf(model, await loadMembers(model, saved, pretrained));
  return {
    task,
    labels: namesOf(loaded),
    async predict(inputs: readonly Input[], { threshold = 0 } = {}) {
      const rows = checked(inputs, threshold);
      // Offsets count from the start of a text, so only a model without them reads it trimmed.
      const texts = loaded.tags.length > 0 ? rows : rows.map(({ text }) => ({ text: text.trim() }));
      const outputs = await loaded.read(texts);
      assertFinite(outputs);
      return decode(task, outputs, texts, true).map((prediction, i) => answerTo(rows[i].text, prediction, threshold));
    },
    release: () => loaded.release().then(() => pretrained.release()),
  } as LoadedModel;
}
