import { unzipSync, type Unzipped } from 'fflate';
import { range } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { errorAt, listed, quoted } from '../../base/messages.js';
import type { Content } from '../../data/row.js';
import { readClassSheets } from './class-columns.js';
import { namesFound } from './columns.js';
import type { Codec, Parsed, ReadOptions } from './format.js';
import { findHeader } from './grid.js';
import { withCells, withSheetRows } from './sheet-rows.js';
import { newTableWriter, readTable, type Medium } from './table.js';
import { findTextLayout, readTextTable } from './text-table.js';
import { openWorkbook, type Sheet } from './workbook.js';

/** Excel's limit. */
const CELL_CHARACTERS = 32_767;

function refuse(row: Content): string | undefined {
  const cells = [row.text, ...(row.labels ?? [])];
  if (cells.some((cell) => cell.length > CELL_CHARACTERS)) return 'the text is too long for a cell';
  // Excel reads _x0041_ as an escape for A.
  if (cells.some((cell) => /(?![\t\r\n])[\p{Cc}\ufffe\uffff]|_x[\da-f]{4}_/iu.test(cell)))
    return 'a cell cannot hold one of the characters';
  return undefined;
}

function mediumOf(
  parts: () => Unzipped | Promise<Unzipped>,
  sheet: Pick<Sheet, 'position' | 'typed' | 'grid'>,
): Medium {
  const cellsOf = (cells: string[]) =>
    cells.flatMap((text, column) => (text ? { column, text, type: sheet.typed[column]?.get(text) } : []));
  return {
    refuse,
    escape: String,
    unescape: String,
    write: async (rows) => withSheetRows(await parts(), sheet.position, rows.map(cellsOf)),
    async edit(edits) {
      const valueAt = new Map(sheet.grid.map(({ line, cells }) => [line, cells]));
      const cellOf = (column: number, text: string) => ({ column, text, type: sheet.typed[column]?.get(text) });
      const cells = edits.map(({ line, column, text }) => ({ row: line, ...cellOf(column, text) }));
      return withCells(await parts(), sheet.position, cells, (row, column) =>
        cellOf(column, valueAt.get(row)?.[column] ?? ''),
      );
    },
  };
}

/** The first sheet with a header that names both columns, else the first whose columns can be told. */
function findSheet<T>(path: string, sheets: Sheet[], options: ReadOptions, read: (sheet: Sheet) => T): [Sheet, T] {
  const isNamed = ({ grid }: Sheet): boolean => namesFound(grid[findHeader(grid, options)]?.cells ?? [], options) === 2;
  let failure: Error | undefined;
  for (const sheet of sheets.some(isNamed) ? sheets.filter(isNamed).slice(0, 1) : sheets) {
    try {
      return [sheet, read(sheet)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      failure ??= error;
    }
  }
  throw failure ?? errorAt(path, undefined, 'the workbook is empty');
}

async function newWorkbook(): Promise<Unzipped> {
  const { default: writeWorkbook } = await import('write-excel-file/node');
  return unzipSync(await writeWorkbook([['text', 'label']], { columns: [{ width: 80 }, { width: 30 }] }).toBuffer());
}

export const xlsx: Codec = {
  async read(path, context) {
    const { parts, sheets } = await openWorkbook(await context.open(path));
    const { options } = context;
    const classes = readClassSheets(path, sheets, options);
    if (classes) return classes;
    const [sheet, reading] = findSheet(path, sheets, options, (each): Parsed => {
      if (!options.textsOnly)
        return readTable(
          path,
          each.grid,
          mediumOf(() => parts, each),
          context,
        );
      const used = new Set(each.grid.map(({ line }) => line));
      const blankLines = range(each.grid.at(-1)!.line).filter((line) => !used.has(line));
      return readTextTable(path, each.grid, findTextLayout(path, each.grid, options), blankLines);
    });
    const others = sheets.filter((other) => other !== sheet).map(({ name }) => name);
    if (others.length > 0) {
      const advice = 'to read another, move it to the front';
      context.problems.add(
        'warning',
        'other-sheets',
        {},
        () => `only the sheet ${quoted(sheet.name)} is read, not ${listed(others)}; ${advice}`,
      );
    }
    return { ...reading, detected: [`The sheet is ${quoted(sheet.name)}.`, ...reading.detected] };
  },
  create: (rows) => newTableWriter(mediumOf(newWorkbook, { position: 0, typed: [], grid: [] }), rows),
};
