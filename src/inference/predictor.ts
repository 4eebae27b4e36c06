import { InputError } from '../base/errors.js';
import { formatCount, listed } from '../base/messages.js';
import type { Prediction, Text } from '../data/example.js';
import { LIMITS } from '../data/limits.js';
import { joinColumns } from '../data/row.js';
import { answersOf, type Calibrated } from './answers.js';
import { heaviestWords, SHOWN } from './explain.js';
import type { Because, Input, LoadedModel, PredictOptions, TrainingRow } from './model-types.js';
import { NearestRows } from './nearest-rows.js';
import type { Scorer, Vocabulary } from './outputs.js';
import { typesOf } from './tags.js';

export function checkThreshold(threshold = 0): void {
  if (!(threshold >= 0 && threshold <= 1)) throw new InputError('--threshold must be a number from 0 to 1');
}

/** An object's `text` is the whole text, unless the model has it as one column of several. */
function rowOf(input: Input, textColumns: readonly string[]): Partial<Text> {
  if (typeof input === 'string') return { text: input };
  const fields: Record<string, unknown> = { ...input };
  const cells = textColumns.map((name) => fields[name]).filter((cell) => cell !== undefined && cell !== null);
  const isWhole = 'text' in fields && (!textColumns.includes('text') || cells.length === 1);
  if (isWhole) return fields;
  return cells.length > 0 && cells.every((cell) => typeof cell === 'string') ? { text: joinColumns(cells) } : {};
}

/** Throws unless each input gives a text. */
export function textsOf(inputs: readonly Input[], textColumns: readonly string[] = []): Text[] {
  if (typeof (inputs as unknown) === 'string') throw new InputError('predict takes an array of texts.');
  return inputs.map((input, i) => {
    const { text, tokens } = rowOf(input, textColumns);
    if (typeof text === 'string' && text.length <= LIMITS.textCharacters) return { text, tokens };
    const kinds = textColumns.length > 0 ? `a string, or an object with ${listed(textColumns)},` : 'a string';
    throw new InputError(`Text ${i + 1} is not ${kinds} of at most ${formatCount(LIMITS.textCharacters)} characters.`);
  });
}

function withText(text: string, { spans, ...rest }: Prediction) {
  const mentions = spans?.map(({ probability, ...span }) => ({
    ...span,
    text: text.slice(span.start, span.end),
    probability,
  }));
  return { text, ...rest, ...(mentions && { spans: mentions }) };
}

/** A model's classes, or else its entity types. */
export const namesOf = ({ labels, tags }: Vocabulary) => (labels.length > 0 ? labels : typesOf(tags));

export function predictorOf(
  source: Calibrated & { trainingRows?: TrainingRow[]; textColumns?: string[] },
  loaded: Scorer,
): LoadedModel {
  const boilerplate = new Set(loaded.excerpt?.boilerplate);
  const nearest = new NearestRows(source.trainingRows ?? [], loaded, boilerplate);

  async function answer(rows: readonly Text[], threshold?: number): Promise<Prediction[]> {
    // Offsets count from the start of a text, so only a model without them reads it trimmed.
    const texts = loaded.tags.length > 0 ? rows : rows.map(({ text }) => ({ text: text.trim() }));
    return answersOf(source, await loaded.infer(texts), texts, threshold);
  }

  const because = async (prediction: Prediction & Text): Promise<Because> => ({
    rows: await nearest.find(prediction.text, SHOWN.rows),
    words: await heaviestWords(
      prediction.text,
      prediction,
      (texts) => answer(texts.map((text) => ({ text }))),
      boilerplate,
    ),
  });

  return {
    task: source.task,
    labels: namesOf(loaded),
    textColumns: source.textColumns,
    async predict(inputs: readonly Input[], { threshold, explain }: PredictOptions = {}) {
      checkThreshold(threshold);
      if (explain && loaded.labels.length === 0)
        throw new InputError('--explain tells why a text got its label, and this model finds only entities.');
      const rows = textsOf(inputs, source.textColumns);
      const predictions = (await answer(rows, threshold)).map((each, i) => withText(rows[i].text, each));
      if (explain) for (const each of predictions) Object.assign(each, { because: await because(each) });
      return predictions;
    },
    nearestRows: (text: string, count: number) => nearest.find(text, count),
    release: () => loaded.release(),
  } as LoadedModel;
}
