// Texts that need no labels: those to predict for, and those of --unlabelled.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { InputError } from '../base/errors.js';
import { errorAt, formatCount } from '../base/messages.js';
import type { Range } from '../data/example.js';
import { assertCount, LIMITS } from '../data/limits.js';
import { FORMATS } from './codecs/catalogue.js';
import { formatOfExtension } from './codecs/detect.js';
import { findShape, textOf } from './codecs/json-shape.js';
import { isObject, parsePrinted, scalarText } from './codecs/printed.js';
import { joinTokens } from './codecs/tags.js';
import { readDataset, type Dataset, type ReadOptions } from './dataset.js';
import { markLength } from './encoding.js';
import { fileInMemory } from './in-memory.js';
import { linesOf } from './lines.js';
import { fromDisk } from './source.js';

export const STDIN = '-';
const PLAIN = 'lines';
/** The formats that no file of plain sentences looks like, so that its name need not say so. */
const UNMISTAKABLE = ['jsonl', 'fasttext', 'conllu', 'conll'];

export interface TextLine {
  line: number;
  text: string;
  tokens?: Range[];
  /** Where it is from a table with a header: all the cells of its row. */
  cells?: string[];
  /** With such a table's first row. `forExcel` says that the file was a workbook, or not plain UTF-8. */
  header?: { names: readonly string[]; forExcel: boolean };
}

function linesIn({ format, file: { rows, header: names, sources } }: Dataset): TextLine[] {
  const forExcel = format === 'xlsx' || sources[0].encoding !== 'utf-8' || markLength(sources[0].bytes) > 0;
  return rows.map(({ line, text, tokens, cells }, i) => ({
    ...{ line, text, tokens },
    ...(names && { cells, header: i === 0 ? { names, forExcel } : undefined }),
  }));
}

function fromJson(name: string, json: string, line: number, options: ReadOptions): TextLine {
  const fields = parsePrinted(json);
  if (typeof fields === 'string') return { line, text: fields };
  if (!isObject(fields)) throw errorAt(name, line, 'this line is not valid JSON; each must be one whole object');
  const record = { line, fields, json };
  const shape = findShape(name, [record], options);
  if (shape.words) return { line, ...joinTokens((fields[shape.words] as unknown[]).map(scalarText)) };
  return { line, text: textOf(name, record, shape) };
}

async function* read(path: string, options: ReadOptions): AsyncGenerator<TextLine[], void, void> {
  const name = path === STDIN ? 'stdin' : path;
  const whole = async (format?: string) => {
    if (path === STDIN)
      throw new InputError(
        `stdin takes plain lines or JSON Lines, not ${format}. Give the file with -i, or use --format ${PLAIN}.`,
      );
    return linesIn(await readDataset(path, { ...options, format }));
  };
  if (fileInMemory(path)) return yield await whole();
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
export async function* readTexts(path: string, options: ReadOptions = {}): AsyncGenerator<TextLine[]> {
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

/** All the texts of a file that goes with a training file. Its format is its own, and it has that file's encoding. */
export async function readTextList(
  path: string,
  { encoding, textColumn, knownColumns }: ReadOptions = {},
): Promise<string[]> {
  const texts: string[] = [];
  for await (const batch of readTexts(path, { encoding, textColumn, knownColumns })) {
    for (const { text } of batch) if (text.trim()) texts.push(text.trim());
    assertCount(path, texts.length, 'rows');
  }
  if (texts.length === 0) throw errorAt(path, undefined, 'the file holds no text');
  return texts;
}
