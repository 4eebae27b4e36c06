import { groupBy } from '../../base/collections.js';
import { errorAt, listed, quoted } from '../../base/messages.js';
import { assertCount } from '../../data/limits.js';
import type { Row } from '../../data/row.js';
import { isByNumber } from './column-names.js';
import {
  assertTexts,
  columnValues,
  filled,
  findColumns,
  labelByContent,
  namesFound,
  sampleOf,
  textIn,
  type Cells,
  type Columns,
} from './columns.js';
import type { Parsed, ReadContext, ReadOptions } from './format.js';

/** A row of a CSV file or a sheet that is not blank. */
export interface GridRow {
  line: number;
  /** How many lines it takes up, if several. */
  lines?: number;
  cells: Cells;
}

export interface Layout extends Columns {
  header?: Cells;
  /** The position of the first row after the title and the header. */
  first: number;
  width: number;
  /** The header was taken for one by its look alone. */
  guessed?: boolean;
}

export const textNames = ({ header, text }: Layout) => header && text.map((column) => header[column].trim());

export const TITLE_ROWS = 30;
const NAME = /^\p{L}[\p{L}\p{N}_./() -]*$/u;

export const sample = (grid: readonly GridRow[], from: number): Cells[] =>
  sampleOf(grid.slice(from)).map(({ cells }) => cells);

/** The position of the row that names the columns, or -1. */
export function findHeader(grid: readonly GridRow[], options: ReadOptions): number {
  const top = grid.slice(0, TITLE_ROWS);
  const both = top.findIndex(({ cells }) => namesFound(cells, options) === 2);
  if (both >= 0) return both;
  // One usual name may be a label, such as "question". Then it comes again further down.
  const first = options.textsOnly && namesFound(top[0]?.cells ?? [], options) > 0 ? 0 : Math.max(0, startOfTable(grid));
  const again = (cell: string, column: number): boolean =>
    grid.some(({ cells }, i) => i > first && cells[column] === cell);
  const cells = top[first]?.cells ?? [];
  const named = cells.some((cell, column) => namesFound([cell], options) > 0 && !again(cell, column));
  return named && cells.every((cell) => cell.trim().split(/\s+/).length <= 4 || namesFound([cell], options))
    ? first
    : -1;
}

function startOfTable(grid: readonly GridRow[]): number {
  return grid.slice(0, TITLE_ROWS).findIndex(({ cells }) => filled(cells) >= 2);
}

/** The position of the row that would name the columns, whatever they hold, or -1. */
export function headerOf(grid: readonly GridRow[], options: ReadOptions): number {
  const named = findHeader(grid, options);
  const top = named >= 0 ? named : startOfTable(grid);
  const names = grid[top]?.cells.map((cell) => cell.trim()).filter(Boolean) ?? [];
  const areNames = names.every(
    (name) => /\p{L}/u.test(name) && name.length < 100 && !/^(x|true|false|yes|no)$/i.test(name),
  );
  return new Set(names).size === names.length && (named >= 0 || areNames) ? top : -1;
}

/** A first row of names, whose label no other row has. The longer the names, the rarer such a label must be. */
function looksLikeHeader(grid: readonly GridRow[], start: number, { text, label }: Columns): boolean {
  const names = [...text, label].map((column) => grid[start].cells[column]?.trim() ?? '');
  if (!names.every((name) => NAME.test(name))) return false;
  const labels = columnValues(
    grid.slice(start + 1).map((row) => row.cells),
    label,
  );
  const classes = groupBy(labels, (value) => value);
  if (classes.has(names.at(-1)!) || classes.size === labels.length) return false;
  const words = Math.max(...names.map((name) => name.split(' ').length));
  const singles = [...classes.values()].filter(({ length }) => length === 1).length;
  return words <= 2 || (words <= 4 && singles <= classes.size / 5);
}

/** Several columns hold classes, and the first row has a short name above each that no other row has. */
function namesSeveralClasses(cells: Cells, rest: readonly Cells[]): boolean {
  const columns = labelByContent([...cells.keys()], rest, false);
  const isNew = (column: number) => !columnValues(rest, column).includes(cells[column].trim());
  const areNames = cells.every((cell) => NAME.test(cell.trim()) && cell.trim().split(' ').length <= 4);
  return columns.length > 1 && areNames && columns.every(isNew);
}

export function findLayout(path: string, grid: readonly GridRow[], options: ReadOptions): Layout {
  if (grid.length === 0) throw errorAt(path, undefined, 'the file is empty');
  const headerRow = findHeader(grid, options);
  const start = headerRow >= 0 ? headerRow : Math.max(0, startOfTable(grid));
  const { line, cells } = grid[start];
  const rows = sample(grid, headerRow >= 0 ? start + 1 : start);
  for (const row of [cells, ...rows]) assertCount(path, row.length, 'columns');
  const byName = [options.textColumn, options.labelColumn].some((choice) => choice && !isByNumber(choice));
  const withHeader = { header: cells, first: start + 1, width: cells.length };
  if (headerRow >= 0 || byName) return { ...findColumns({ path, line }, cells, rows, options), ...withHeader };
  const rest = sample(grid, start + 1);
  if (namesSeveralClasses(cells, rest))
    return { ...findColumns({ path, line }, cells, rest, options), ...withHeader, guessed: true };
  const columns = findColumns({ path, line }, undefined, rows, options);
  const width = Math.max(cells.length, Math.max(...columns.text, columns.label) + 1);
  return looksLikeHeader(grid, start, columns)
    ? { ...columns, header: cells, first: start + 1, width, guessed: true }
    : { ...columns, first: start, width };
}

/** Saved as CSV, merged cells leave each label on the first of its rows alone. Says whether it filled any in. */
function fillDown(rows: Row[]): boolean {
  const isBlank = (row?: Row) => row?.labels?.length === 0;
  const part = rows.slice(0, rows.findLastIndex(isBlank) + 1);
  const heads = part.flatMap((row, i) => (isBlank(row) ? [] : i));
  const areRuns = heads.filter((i) => isBlank(part[i + 1])).length >= Math.max(2, heads.length * 0.7);
  if (heads[0] !== 0 || !areRuns || new Set(heads.map((i) => part[i].labels)).size < heads.length) return false;
  part.forEach((row, i) => isBlank(row) && (row.labels = part[i - 1].labels));
  return true;
}

export function readGrid(
  path: string,
  grid: readonly GridRow[],
  layout: Layout,
  { options, problems }: ReadContext,
  unescape: (cell: string) => string,
): Parsed {
  const { header, first, text, label } = layout;
  const name = (column: number): string => (header ? quoted(header[column].trim()) : String(column + 1));
  const detected = [
    `The text is in ${text.length > 1 ? 'columns' : 'column'} ${text.map(name).join(' and ')}${label < 0 ? '' : ` and the label in column ${name(label)}`}.`,
  ];
  if (!header) detected.push('There is no header.');
  if (header && layout.guessed) {
    const advice = 'if it is an example, put a header such as text,label above it';
    problems.add('warning', 'header', grid[first - 1], () => `${listed(header)} was taken for a header; ${advice}`);
  }
  if (first > (header ? 1 : 0))
    detected.push(`What stands above line ${grid[first - (header ? 1 : 0)].line} is a title.`);

  const rows: Row[] = [];
  // Rows of one class share their list of labels, to save memory.
  const shared = new Map<string, string[]>();
  for (let i = first; i < grid.length; i++) {
    const { line, cells } = grid[i];
    if (header && [...text, label].every((column) => cells[column] === header[column])) {
      problems.add('note', 'repeated-header', { line }, () => 'the header comes again, and is skipped');
    } else {
      const name = cells[label] ?? '';
      if (!shared.has(name)) shared.set(name, name.trim() ? [name] : []);
      rows.push({ line, text: textIn(cells.map(unescape), text), labels: shared.get(name) });
    }
  }
  assertTexts(path, rows, options);
  if (fillDown(rows)) detected.push('Each label stands once, as in merged cells, and holds for the rows below it.');
  return { rows, detected, textColumns: textNames(layout) };
}
