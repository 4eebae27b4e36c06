// A table that is read for its texts alone. Answers are matched to its rows by position, and no label column confirms
// how it was split, so whatever is unclear is refused.
import { range } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { errorAt, quoted } from '../../base/messages.js';
import type { Row } from '../../data/row.js';
import { isByNumber, nameKey, usualColumns } from './column-names.js';
import { filled, findColumns, namesFound, textIn, type Cells } from './columns.js';
import type { Parsed, ReadOptions } from './format.js';
import { findHeader, findLayout, sample, textNames, TITLE_ROWS, type GridRow, type Layout } from './grid.js';

const ADVICE =
  'put a header such as text above it, name a column with --text-column, or use --format lines if each line is one text';

/** Sentences that were cut at their commas give rows of several widths, and cells that start with a space. */
function isRegular(rows: readonly GridRow[]): boolean {
  return rows.every(({ cells }) => cells.length === rows[0].cells.length);
}
const readsAsProse = ({ cells }: GridRow) => cells.slice(1).some((cell) => /^ \S/.test(cell));

const sameCells = (a: Cells, b: Cells) =>
  filled(a) === filled(b) && a.every((cell, i) => nameKey(cell) === nameKey(b[i] ?? ''));

const namesText = ({ cells }: GridRow) => usualColumns('text', cells, 1).length > 0;

function headerOf(grid: readonly GridRow[], options: ReadOptions): number {
  if (namesText(grid[0]) && !readsAsProse(grid[0]) && findHeader(grid, options) < 0 && !options.textColumn) return 0;
  const once = grid.filter(({ cells }, i) => i === 0 || !sameCells(cells, grid[0].cells));
  const found = findHeader(once, options);
  if (found < 0) return found;
  const row = grid.indexOf(once[found]);
  const isSure = namesFound(once[found].cells, options) === 2 || options.textColumn !== undefined;
  return isSure || isRegular(grid.slice(row)) || !readsAsProse(once[found]) ? row : -1;
}

/** A table without a header must show by its labels that its cells are columns, and that its first row is no header. */
function labelledLayout(path: string, grid: readonly GridRow[], options: ReadOptions): Layout | undefined {
  if (!isRegular(grid) || grid.every(readsAsProse)) return undefined;
  try {
    const layout = findLayout(path, grid, { ...options, textsOnly: false });
    const labels = grid.map(({ cells }) => cells[layout.label]);
    return layout.first === 0 && new Set(labels).size < labels.length ? { ...layout, label: -1 } : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export function findTextLayout(path: string, grid: readonly GridRow[], options: ReadOptions): Layout {
  const byNumber = isByNumber(options.textColumn);
  const named = headerOf(grid, options);
  const start = named < 0 && options.textColumn && !byNumber ? 0 : named;
  if (start >= 0) {
    const { line, cells: header } = grid[start];
    const columns = findColumns({ path, line }, header, sample(grid, start + 1), options);
    return { ...columns, header, first: start + 1, width: header.length };
  }
  const wide = grid.find(({ cells }) => filled(cells) > 1 || !cells[0].trim());
  if (wide && !byNumber) {
    const layout = labelledLayout(path, grid, options);
    if (layout) return layout;
    throw errorAt(path, wide.line, `this row has several cells, and no header names the text; ${ADVICE}`);
  }
  const late = grid.slice(0, TITLE_ROWS).find(namesText);
  if (late && !wide)
    throw errorAt(
      path,
      late.line,
      `${quoted(late.cells[0])} may be a header or a text; delete what stands above it, or use --format lines`,
    );
  const columns = findColumns({ path, line: grid[0].line }, undefined, sample(grid, 0), options);
  return { ...columns, first: 0, width: wide ? grid[0].cells.length : 1 };
}

/** One row for each of the table's, in order. `blankLines` are those of its empty rows, which count up to the last text. */
export function readTextTable(
  path: string,
  grid: readonly GridRow[],
  layout: Layout,
  blankLines: readonly number[],
  unescape: (cell: string) => string = String,
): Parsed {
  const { header, first, text } = layout;
  const body = grid.slice(first).filter(({ line, cells }) => {
    if (!header || !sameCells(cells, header)) return true;
    if (filled(header) > 1) return false;
    const advice = 'delete the row, or rename the header';
    throw errorAt(path, line, `${quoted(cells[text[0]])} may be a text, or the header again; ${advice}`);
  });
  const top = grid[first - 1]?.line ?? 0;
  const blanks = blankLines.filter((line) => line > top && line < (body.at(-1)?.line ?? 0));
  // A sheet may have cells beside its header.
  const width = body.reduce((most, { cells }) => Math.max(most, cells.findLastIndex(Boolean) + 1), layout.width);
  const padded = (cells: Cells) => range(width).map((column) => unescape(cells[column] ?? ''));
  const rows = [...body, ...blanks.map((line) => ({ line, cells: [] }))].map((row): Row => {
    const cells = padded(row.cells);
    return { line: row.line, text: textIn(cells, text), cells };
  });
  rows.sort((a, b) => a.line - b.line);
  return { rows, detected: [], header: header && padded(header), textColumns: textNames(layout) };
}
