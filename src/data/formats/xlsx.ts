import { unzipSync, type Unzipped } from 'fflate';
import { range } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { listed, quoted } from '../printable.js';
import { errorAt } from '../problems.js';
import { namesFound, type Columns } from './columns.js';
import { refuseSeveralLabels, type Codec, type Content, type ReadOptions, type Writer } from './format.js';
import { findHeader, findLayout, readGrid, type Layout } from './grid.js';
import { withSheetRows } from './sheet-rows.js';
import { findTextLayout, textRows } from './text-table.js';
import { openWorkbook, type Sheet } from './workbook.js';

/** Excel's limit. */
const CELL_CHARACTERS = 32_767;

function refuse(row: Content): string | undefined {
  const cells = [row.text, ...(row.labels ?? [])];
  if (cells.some((cell) => cell.length > CELL_CHARACTERS)) return 'the text is too long for a cell';
  // Excel reads _x0041_ as an escape for A.
  if (cells.some((cell) => /(?![\t\r\n])[\p{Cc}\ufffe\uffff]|_x[\da-f]{4}_/iu.test(cell)))
    return 'a cell cannot hold one of the characters';
  return row.labels?.length ? refuseSeveralLabels(row) : undefined;
}

function sheetWriter(
  parts: () => Unzipped | Promise<Unzipped>,
  sheet: Pick<Sheet, 'position' | 'typed'>,
  columns: Columns,
): Writer {
  return {
    refuse,
    async write(rows) {
      const cells = rows.map(({ text, labels = [] }) => [
        { column: columns.text, text },
        ...labels.map((label) => ({
          column: columns.label,
          text: label,
          type: sheet.typed[columns.label]?.get(label),
        })),
      ]);
      return withSheetRows(await parts(), sheet.position, cells);
    },
  };
}

/** The first sheet with a header that names both columns, else the first whose columns can be told. */
function findSheet(path: string, sheets: Sheet[], options: ReadOptions): { sheet: Sheet; layout: Layout } {
  const isNamed = ({ grid }: Sheet): boolean => namesFound(grid[findHeader(grid, options)]?.cells ?? [], options) === 2;
  let failure: Error | undefined;
  for (const sheet of sheets.some(isNamed) ? sheets.filter(isNamed).slice(0, 1) : sheets) {
    try {
      return {
        sheet,
        layout: (options.textsOnly && sheet.grid.length > 0 ? findTextLayout : findLayout)(path, sheet.grid, options),
      };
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
    const { sheet, layout } = findSheet(path, sheets, context.options);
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
    if (context.options.textsOnly) {
      const used = new Set(sheet.grid.map(({ line }) => line));
      const blankLines = range(sheet.grid.at(-1)!.line).filter((line) => !used.has(line));
      return { rows: textRows(path, sheet.grid, layout, blankLines), detected: [] };
    }
    const { rows, detected } = readGrid(path, sheet.grid, layout, context);
    return {
      rows,
      detected: [`The sheet is ${quoted(sheet.name)}.`, ...detected],
      appender: sheetWriter(() => parts, sheet, layout),
    };
  },
  create: () => sheetWriter(newWorkbook, { position: 0, typed: [] }, { text: 0, label: 1 }),
};
