// A table of a CSV file or a sheet, in whichever layout it has.
import { splitColumns, type Content } from '../../data/row.js';
import { readClassColumns } from './class-columns.js';
import { correcting, type Output, type Parsed, type ReadContext, type Writer } from './format.js';
import { findLayout, readGrid, type GridRow, type Layout } from './grid.js';
import { readRecordTable } from './record-table.js';
import { readTokenTable } from './token-table.js';
import { withoutTotals } from './totals.js';

/** A new value for a cell of the row that starts on `line`. */
export interface CellEdit {
  line: number;
  column: number;
  text: string;
}

/** What CSV files and sheets differ in. */
export interface Medium extends Pick<Writer, 'oneLine' | 'refuse'> {
  /** Throws if a row from `first` on has more than `width` cells. */
  assertWidth?(first: number, width: number): void;
  /** A text as a cell holds it, and back. */
  escape(text: string): string;
  unescape: (cell: string) => string;
  /** The file plus these rows. */
  write(rows: string[][]): Output | Promise<Output>;
  /** The file with these cells changed. */
  edit(cells: readonly CellEdit[]): Output | Promise<Output>;
}

/** Undefined if the table has another layout. */
export type TableReader = (
  path: string,
  grid: readonly GridRow[],
  medium: Medium,
  context: ReadContext,
) => Parsed | undefined;

/** Several labels go in a JSON list, which no reader takes for one. With `lists`, one label or none does too. */
const labelCell = (labels: readonly string[] = [], lists = false): string =>
  lists || labels.length > 1 ? JSON.stringify(labels) : (labels[0] ?? '');

function tableWriter(medium: Medium, layout: Layout, lists = false): Writer {
  const cellsOf = ({ text, labels }: Content): string[] => {
    const cells = Array<string>(layout.width).fill('');
    splitColumns(text, layout.text.length).forEach((cell, i) => (cells[layout.text[i]] = medium.escape(cell)));
    if (labels) cells[layout.label] = labelCell(labels, lists);
    return cells;
  };
  return { oneLine: medium.oneLine, refuse: medium.refuse, write: (rows) => medium.write(rows.map(cellsOf)) };
}

/** A writer of a table whose header is `text,label`. */
export function newTableWriter(medium: Medium, rows: readonly Content[]): Writer {
  const lists = rows.some(({ labels = [] }) => labels.length > 1);
  return tableWriter(medium, { text: [0], label: 1, first: 1, width: 2 }, lists);
}

function readPlain(path: string, grid: readonly GridRow[], medium: Medium, context: ReadContext): Parsed {
  const layout = findLayout(path, grid, context.options);
  medium.assertWidth?.(layout.first, layout.width);
  // A row of totals may have remarks in other columns.
  const body = withoutTotals(grid.slice(layout.first), context.problems, [...layout.text, layout.label]);
  const reading = readGrid(path, [...grid.slice(0, layout.first), ...body], layout, context, medium.unescape);
  // Rows that take their label from one above them get it written out, lest they follow its correction.
  const column = layout.label;
  const blank = new Set(grid.filter(({ cells }) => !cells[column]?.trim()).map(({ line }) => line));
  const edit = ({ labels }: Content, line: number): CellEdit => ({ line, column, text: labelCell(labels) });
  const implied = reading.rows
    .filter(({ line, labels }) => labels?.length && blank.has(line))
    .map((row) => edit(row, row.line));
  const appender = correcting(tableWriter(medium, layout), (corrections) => {
    const edits = [...implied, ...corrections.map((row) => edit(row, row.replaces.line))];
    return medium.edit([...new Map(edits.map((each) => [each.line, each])).values()]);
  });
  return { ...reading, appender };
}

export function readTable(path: string, whole: readonly GridRow[], medium: Medium, context: ReadContext): Parsed {
  const grid = withoutTotals(whole, context.problems);
  for (const read of [readTokenTable, readRecordTable, readClassColumns]) {
    const reading = read(path, grid, medium, context);
    if (reading) return reading;
  }
  return readPlain(path, grid, medium, context);
}
