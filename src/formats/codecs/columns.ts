import { range, sum } from '../../base/collections.js';
import { errorAt, listed, quoted } from '../../base/messages.js';
import { joinColumns, type Row } from '../../data/row.js';
import {
  chosenColumn,
  chosenColumns,
  isByNumber,
  isRemark,
  knownColumnsIn,
  namedColumn,
  partsOf,
  titleAndBody,
  unclearColumn,
  usualColumns,
  type Role,
} from './column-names.js';
import type { ReadOptions } from './format.js';

export interface Columns {
  /** Several are joined. */
  text: number[];
  /** -1 if only the texts are read. */
  label: number;
}

export type Cells = readonly string[];

const ID_NAME = /^(id|idx|index|no|nr|#|row|uuid|unnamed: 0)$/i;

export const filled = (cells: Cells): number => cells.filter((cell) => cell.trim()).length;

const SAMPLE_ROWS = 500;

/** Rows from all over the file, which may be sorted by label. */
export function sampleOf<T>(rows: readonly T[]): T[] {
  const step = Math.ceil(rows.length / SAMPLE_ROWS);
  return rows.filter((_, i) => i % step < 2);
}

/** Label Studio's uploads, and any other path or address of a document. */
const FILE_PATH = /^(\/data\/(upload\/|local-files\/).*|\S*\/.*\.(txt|text|md|pdf|docx?|wav|mp3|jpe?g|png)|\S+\.txt)$/i;

export function assertTexts(path: string, rows: readonly Row[], { textColumn, textsOnly }: ReadOptions): void {
  const some = sampleOf(rows);
  const paths = some.filter(({ text }) => text.length < 1000 && FILE_PATH.test(text));
  if (textsOnly || paths.length <= some.length / 2 || (textColumn && !paths[0].text.startsWith('/data/'))) return;
  const advice = "put each file's content in its place, or name another field with --text-column";
  throw errorAt(
    path,
    paths[0].line,
    `the text ${quoted(paths[0].text)} is the path of a file, such as an upload; ${advice}`,
  );
}

export function columnValues(rows: readonly Cells[], column: number): string[] {
  return rows.map((cells) => cells[column]?.trim() ?? '').filter(Boolean);
}

/** How many of the text and label columns these cells name. */
export function namesFound(cells: Cells, { textColumn, labelColumn, knownColumns }: ReadOptions): number {
  const named = (role: Role, choice?: string): boolean =>
    choice && !isByNumber(choice)
      ? partsOf(choice, cells).some((part) => namedColumn(part, cells) !== undefined)
      : usualColumns(role, cells).length > 0;
  const isKnown = !textColumn && knownColumnsIn(cells, knownColumns) !== undefined;
  return Number(isKnown || named('text', textColumn)) + Number(named('label', labelColumn));
}

/** Words, where each character of a script without spaces counts as half of one. */
export function wordiness(values: string[]): number {
  const words = (value: string): number =>
    (value.match(/\S+/g)?.filter((word) => /\p{L}/u.test(word)).length ?? 0) +
    (value.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu)?.length ?? 0) / 2;
  return sum(values.map((value) => words(value.slice(0, 200)))) / Math.max(1, values.length);
}

function textByContent(columns: number[], rows: readonly Cells[]): number[] {
  const scores = columns.map((column) => {
    const values = columnValues(rows, column);
    return (wordiness(values) * new Set(values).size) / rows.length;
  });
  const best = Math.max(...scores);
  return columns.filter((_, i) => scores[i] > best / 1.5);
}

export function labelByContent(columns: number[], rows: readonly Cells[], onlyOther: boolean): number[] {
  return columns.filter((column) => {
    const values = columnValues(rows, column);
    const distinct = new Set(values).size;
    if (onlyOther && rows.length <= 3) return true;
    return onlyOther ? distinct < values.length : distinct > 1 && distinct <= values.length * 0.7;
  });
}

/** The known columns, or else a title and its body. A "subject" is no title where it may be the label. */
export function textColumnsIn(names: Cells, rows: readonly Cells[], options: ReadOptions): number[] | undefined {
  const found = knownColumnsIn(names, options.knownColumns);
  const pair = titleAndBody(names);
  if (found || !pair || options.textsOnly) return found ?? pair;
  const { labelColumn } = options;
  if (labelColumn) return pair.includes(namedColumn(labelColumn, names) ?? Number(labelColumn) - 1) ? undefined : pair;
  const hasLabel = usualColumns('label', names).length > 0;
  return hasLabel || (names.length > 2 && labelByContent([pair[0]], rows, false).length === 0) ? pair : undefined;
}

export const textIn = (cells: Cells, text: readonly number[]): string =>
  joinColumns(text.map((column) => cells[column] ?? ''));

/** The text and label columns: as the options say, else by their usual names, else by what they hold. */
export function findColumns(
  at: { path: string; line: number },
  header: Cells | undefined,
  rows: readonly Cells[],
  options: ReadOptions,
): Columns {
  const width = header?.length ?? Math.max(...rows.map((cells) => cells.length));
  const names = header?.map((name) => name.trim()) ?? range(width).map((i) => String(i + 1));
  const used = range(width).filter((column) => header?.[column].trim() || columnValues(rows, column).length > 0);
  const only = (role: Role, candidates: number[]): number => {
    if (candidates.length === 1) return candidates[0];
    const shown = (candidates.length > 0 ? candidates : used).map((column) => names[column]);
    throw unclearColumn(at.path, at.line, role, shown);
  };
  const guessable = (columns: number[]) => columns.filter((column) => !isRemark(names[column]));
  const byName = (role: Role, taken: number[]): number | undefined => {
    const free = names.map((name, column) => (taken.includes(column) ? '' : name));
    const usual = usualColumns(role, free);
    if (usual.length === 0) return undefined;
    // A name such as "description" or "type" is weak evidence, and settles nothing if another column fits as well.
    const isWeak = rows.length > 1 && usualColumns(role, free, role === 'text' ? 2 : 3).length === 0;
    const others = used.filter((column) => !taken.includes(column) && !ID_NAME.test(names[column]));
    const rivals = !isWeak
      ? []
      : role === 'text'
        ? textByContent(others, rows)
        : labelByContent(guessable(others), rows, false);
    const isLabel = (column: number) => role === 'text' && usualColumns('label', [names[column]]).length > 0;
    return only(role, [...new Set([...usual, ...rivals.filter((column) => !isLabel(column))])]);
  };

  const { textColumn, labelColumn } = options;
  const chosenLabel = labelColumn === undefined ? undefined : chosenColumn(at.path, 'label', labelColumn, names);
  const namedText = (): number[] | undefined => {
    if (textColumn !== undefined) return chosenColumns(at.path, 'text', textColumn, names);
    const several = textColumnsIn(names, rows, options);
    if (several) return several;
    const one = byName('text', chosenLabel === undefined ? [] : [chosenLabel]);
    return one === undefined ? undefined : [one];
  };
  let text = namedText();
  if (options.textsOnly)
    return { text: text ?? [only('text', used.length > 1 ? textByContent(used, rows) : used)], label: -1 };
  if (used.length < 2) {
    throw errorAt(at.path, at.line, `found only the column ${listed(names)}; a text and a label column are needed`);
  }
  let label = chosenLabel ?? byName('label', text ?? []);
  const unlabelled = used.filter((column) => column !== label);
  text ??= [only('text', textByContent(unlabelled, rows))];
  const others = used.filter((column) => !text.includes(column) && !ID_NAME.test(names[column]));
  label ??= only('label', labelByContent(guessable(others), rows, used.length === text.length + 1));
  if (text.includes(label)) throw errorAt(at.path, at.line, '--text-column and --label-column name the same column');
  return { text, label };
}
