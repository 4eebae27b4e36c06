// The commands that use a trained model: predict and export.
import { readdirSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from '../base/collections.js';
import type { Device, Precision } from '../base/device.js';
import { InputError } from '../base/errors.js';
import { printable } from '../base/messages.js';
import { readSettings } from '../base/settings.js';
import { exportModel, loadModel } from '../client/models.js';
import type { ReadOptions } from '../formats/dataset.js';
import { checkOutputs, writeOutputs } from '../formats/output/file.js';
import { provenancePathOf } from '../formats/provenance.js';
import { readTexts, STDIN, type TextLine } from '../formats/texts.js';
import type { LoadedModel, PredictOptions } from '../inference/model-types.js';
import { batchesOf } from '../nn/packing.js';
import { explanationLines } from './explanation-lines.js';
import { numberIn } from './flags.js';
import { commandLine } from '../runs/options/command-line.js';
import { printJson, printNote } from './output.js';
import { LINES, styleOf, type Style } from './prediction-lines.js';
import { withProgress } from './progress-display.js';
import { print } from './stdout.js';

/** Results are printed after about this many characters of text. */
const BATCH_CHARACTERS = 16_000;

interface Flags extends ReadOptions {
  input?: string;
  output?: string;
  force?: boolean;
  threshold?: string;
  explain?: boolean;
  data?: string;
  student?: boolean;
  small?: boolean;
  precision?: Precision;
  device?: Device;
  json?: boolean;
  jsonl?: boolean;
}

type Texts = Iterable<TextLine[]> | AsyncIterable<TextLine[]>;

/** The output, a batch at a time. A JSON array is closed also when the input fails. */
async function* answers(model: LoadedModel, texts: Texts, options: PredictOptions, style: Style) {
  const json = style === 'json';
  let opened = false;
  const inArray = (line: string) => {
    const before = opened ? ',' : '[';
    opened = true;
    return `${before}\n${line}`;
  };
  try {
    for await (const arrived of texts) {
      for (const batch of batchesOf(arrived, ({ text }) => text.length + 1, BATCH_CHARACTERS)) {
        const lines = (await model.predict(batch, options)).map((prediction, i) =>
          [
            LINES[style](prediction, batch[i], model.task),
            ...(style === 'plain' ? explanationLines(prediction) : []),
          ].join('\n'),
        );
        yield lines.map((line) => (json ? inArray(line) : `${line}\n`)).join('');
      }
    }
  } catch (error) {
    if (opened) yield '\n]\n';
    throw error;
  }
  if (json) yield opened ? '\n]\n' : '[]\n';
}

export async function predictCommand(name: string, given: string[], flags: Flags): Promise<number> {
  const { input, output, force, data, student, precision, threshold: least, format, encoding, textColumn } = flags;
  if (given.length > 0 && input !== undefined) throw new InputError('Give texts or -i FILE, not both.');
  const style = styleOf(flags);
  if (flags.explain && ['csv', 'tsv'].includes(style))
    throw new InputError('A table has no place for --explain. Write to a .jsonl or .txt file.');
  const file = input === undefined || input === STDIN ? ['/dev/stdin'] : [input, provenancePathOf(input)];
  const rules = { inputs: [name, ...(given.length > 0 ? [] : file)], force, cache: readSettings(process.env).cache };
  if (output !== undefined) await checkOutputs([{ path: output }], rules);
  const model = await loadModel(name, { data, student, precision, device: flags.device });
  const options = { threshold: numberIn(least), explain: flags.explain };
  // A bad option is refused before any input is waited for.
  await model.predict([], options);
  if (given.length === 0 && input === undefined && process.stdin.isTTY)
    printNote('Type one text a line, and Ctrl-D to end.');
  const texts: Texts =
    given.length > 0
      ? [given.map((text, i) => ({ line: i + 1, text }))]
      : readTexts(input ?? STDIN, { format, encoding, textColumn, knownColumns: model.textColumns });
  const chunks = answers(model, texts, options, style);
  if (output === undefined) {
    for await (const chunk of chunks) if (!(await print(chunk))) break;
  } else {
    await writeOutputs([{ path: output, write: (draft) => writeFile(draft, chunks, { flush: true }) }], rules);
    printNote(`Wrote the predictions to ${output}.`);
  }
  return 0;
}

export async function exportCommand(run: string, path: string, flags: Flags): Promise<number> {
  const { data, student, small, force, precision, json } = flags;
  const files = await withProgress((observer) =>
    exportModel(run, path, { data, student, small, force, precision }, observer),
  );
  if (json) printJson({ path, files });
  else {
    const sizes = readdirSync(path, { recursive: true, encoding: 'utf8' }).map(
      (name) => statSync(join(path, name)).size,
    );
    console.log(printable(`Wrote the model to ${path}, in ${(sum(sizes) / 1e6).toFixed(1)} MB.`));
    printNote(`To use it: ${commandLine('predict', path, {})} "a text"`);
    printNote(
      'Without Tenfold, import its index.js in Node.js or a browser, or run its predict.py. Its README.md shows how.',
    );
  }
  return 0;
}
