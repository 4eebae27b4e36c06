// Texts that need no labels: those to predict for, and those of --unlabelled.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { InputError } from '../base/errors.js';
import { readDataset, type ReadOptions } from './dataset.js';
import type { Range } from './example.js';
import { FORMATS } from './formats/catalogue.js';
import { formatOfExtension } from './formats/detect.js';
import { findShape } from './formats/json-shape.js';
import { isObject, parsePrinted, scalarText } from './formats/printed.js';
import { joinTokens } from './formats/tags.js';
import { formatCount, LIMITS } from './limits.js';
import { linesOf } from './lines.js';
import { errorAt } from './problems.js';
import { fromDisk } from './source.js';

export const STDIN = '-';
const PLAIN = 'lines';
/** The formats that no file of plain sentences looks like, so that its name need not say so. */
const UNMISTAKABLE = ['jsonl', 'fasttext', 'conllu', 'conll'];

export interface Text {
  line: number;
  text: string;
  tokens?: Range[];
}

function fromJson(name: string, json: string, line: number, options: ReadOptions): Text {
  const fields = parsePrinted(json);
  if (typeof fields === 'string') return { line, text: fields };
  if (!isObject(fields)) throw errorAt(name, line, 'this line is not valid JSON; each must be one whole object');
  const { text, words } = findShape(name, [{ line, fields, json }], options);
  if (words) return { line, ...joinTokens((fields[words] as unknown[]).map(scalarText)) };
  if (fields[text!] && typeof fields[text!] === 'object')
    throw errorAt(name, line, 'the text must be a string; see --text-column');
  return { line, text: scalarText(fields[text!]) };
}

async function* read(path: string, options: ReadOptions): AsyncGenerator<Text[], void, void> {
  const name = path === STDIN ? 'stdin' : path;
  const whole = async (format?: string) => {
    if (path === STDIN)
      throw new InputError(
        `stdin takes plain lines or JSON Lines, not ${format}. Give the file with -i, or use --format ${PLAIN}.`,
      );
    return (await readDataset(path, { ...options, format })).file.rows.map(({ line, text, tokens }) => ({
      line,
      text,
      tokens,
    }));
  };
  let format = options.format ?? formatOfExtension(path)?.name;
  const isPlainName =
    path === STDIN ||
    (!(await fromDisk(path, stat(path))).isDirectory() && /(^|[\\/])[^.\\/]+$|\.(txt|text|log)$/i.test(path));
  if (format ? format !== PLAIN && format !== 'jsonl' : !isPlainName) return yield await whole(options.format);

  let before = 0;
  const stream = path === STDIN ? process.stdin : createReadStream(path);
  for await (const lines of linesOf(name, stream, options.encoding)) {
    const filled = lines.filter((line) => line.trim() && !line.startsWith('```'));
    if (filled.length > 0)
      format ??=
        FORMATS.find(
          (each) =>
            UNMISTAKABLE.includes(each.name) && (path !== STDIN || each.name === 'jsonl') && each.recognise!(filled),
        )?.name ?? PLAIN;
    if (format && format !== PLAIN && format !== 'jsonl') return yield await whole(format);
    yield lines.flatMap((text, i) => {
      if (format !== 'jsonl') return { line: before + i + 1, text };
      return text.trim() && !text.startsWith('```') ? fromJson(name, text, before + i + 1, options) : [];
    });
    before += lines.length;
  }
}

/** Plain lines and JSON Lines come as they arrive. Any other format of `readDataset` is read whole. */
export async function* readTexts(path: string, options: ReadOptions = {}): AsyncGenerator<Text[]> {
  for await (const texts of read(path, { ...options, textsOnly: true })) {
    const long = texts.find(({ text }) => text.length > LIMITS.textCharacters);
    if (long)
      throw errorAt(
        path === STDIN ? 'stdin' : path,
        long.line,
        `this text is over the limit of ${formatCount(LIMITS.textCharacters)} characters`,
      );
    if (texts.length > 0) yield texts;
  }
}
