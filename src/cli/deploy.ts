// The commands that use a trained model: predict and export.
import { once } from 'node:events';
import { InputError } from '../base/errors.js';
import { exportModel, loadModel } from '../client/models.js';
import type { ReadOptions } from '../data/dataset.js';
import { offsetsIn } from '../data/formats/offsets.js';
import { printable } from '../data/printable.js';
import { readTexts, STDIN, type Text } from '../data/texts.js';
import type { ClassPrediction, SpanPrediction } from '../deploy/predictor.js';
import { batchesOf } from '../nn/packing.js';
import type { Precision } from '../spec/engine.js';
import { commandLine, jsonLine, printJson, printNote } from './output.js';

/** Results are printed after about this many characters of text. */
const BATCH_CHARACTERS = 16_000;

interface Flags extends ReadOptions {
  input?: string;
  threshold?: string;
  data?: string;
  precision?: Precision;
  json?: boolean;
  jsonl?: boolean;
}

type Prediction = ClassPrediction | SpanPrediction;

function plainLine(prediction: Prediction): string {
  const { text } = prediction;
  if (!('spans' in prediction))
    return [prediction.label ?? '', prediction.probability.toFixed(3), text].map(printable).join('\t');
  const { spans } = prediction;
  const parts = spans.map(
    ({ start, type, text: mention }, i) => `${text.slice(spans[i - 1]?.end, start)}[${mention}](${type})`,
  );
  return printable(parts.join('') + text.slice(spans.at(-1)?.end));
}

/** Outside JavaScript, and in the files that Tenfold reads, offsets count code points. */
function inCodePoints(prediction: Prediction): Prediction {
  if (!('spans' in prediction)) return prediction;
  const reach = offsetsIn('code points', prediction.text);
  return {
    ...prediction,
    spans: prediction.spans.map((span) => ({ ...span, start: reach(span.start), end: reach(span.end) })),
  };
}

/** Says whether anyone is still reading. */
async function print(text: string): Promise<boolean> {
  if (!process.stdout.write(text) && !process.stdout.errored)
    await once(process.stdout, 'drain').catch(() => undefined);
  return !process.stdout.errored;
}

export async function predictCommand(name: string, given: string[], flags: Flags): Promise<number> {
  const { input, data, precision, json, jsonl, threshold: least, ...reading } = flags;
  if (given.length > 0 && input !== undefined) throw new InputError('Give texts or -i FILE, not both.');
  const model = await loadModel(name, { data, precision });
  const threshold = least === undefined ? 0 : Number(least.trim() || NaN);
  // A bad threshold is refused before any input is waited for.
  await model.predict([], { threshold });
  if (given.length === 0 && input === undefined && process.stdin.isTTY)
    printNote('Type one text a line, and Ctrl-D to end.');
  const texts: Iterable<Text[]> | AsyncIterable<Text[]> =
    given.length > 0 ? [given.map((text, i) => ({ line: i + 1, text }))] : readTexts(input ?? STDIN, reading);

  let opened = false;
  const inArray = (line: string) => {
    const before = opened ? ',' : '[';
    opened = true;
    return `${before}\n${line}`;
  };
  try {
    for await (const arrived of texts) {
      for (const batch of batchesOf(arrived, ({ text }) => text.length + 1, BATCH_CHARACTERS)) {
        const lines = (await model.predict(batch, { threshold })).map((prediction, i) =>
          json || jsonl ? jsonLine({ line: batch[i].line, ...inCodePoints(prediction) }) : plainLine(prediction),
        );
        if (!(await print(lines.map((line) => (json ? inArray(line) : `${line}\n`)).join('')))) return 0;
      }
    }
  } catch (error) {
    if (opened) await print('\n]\n');
    throw error;
  }
  if (json) await print(opened ? '\n]\n' : '[]\n');
  return 0;
}

export async function exportCommand(run: string, path: string, { data, json }: Flags): Promise<number> {
  const files = await exportModel(run, path, { data });
  if (json) printJson({ path, files });
  else {
    console.log(printable(`Wrote ${files.join(', ')} to ${path}.`));
    printNote(`To use it: ${commandLine('predict', path, {})} "a text"`);
  }
  return 0;
}
