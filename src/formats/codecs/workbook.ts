import { strFromU8, strToU8, unzipSync, zipSync, type Unzipped } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { InputError } from '../../base/errors.js';
import { errorAt, formatCount } from '../../base/messages.js';
import { assertSize, LIMITS } from '../../data/limits.js';
import type { Source } from '../source.js';
import type { GridRow } from './grid.js';
import { columnNumber, sheetsIn } from './sheet-rows.js';

export interface Sheet {
  name: string;
  /** Among all the workbook's sheets, from 0. */
  position: number;
  grid: GridRow[];
  /** For each column, the texts that stand for a number or a truth value, with their type in the sheet's XML. */
  typed: Map<string, 'n' | 'b'>[];
}

export interface Workbook {
  parts: Unzipped;
  sheets: Sheet[];
}

/** Sizes are checked before anything is unpacked, and no part grows past the size that it declares. */
function unpack({ path, bytes }: Source): Unzipped {
  let size = 0;
  unzipSync(bytes, { filter: (part) => ((size += Math.max(part.size, part.originalSize)), false) });
  assertSize(path, size, LIMITS.workbookBytes, 'once unpacked, the workbook');
  return unzipSync(bytes);
}

/** The reader fills a sheet's whole rectangle, so one far-off cell could take all memory. */
function withinCellLimit(path: string, parts: Unzipped): Unzipped {
  let cells = 0;
  const entries = Object.entries(parts).map(([name, bytes]): [string, Unzipped[string]] => {
    const whole = /\.xml$/i.test(name) ? strFromU8(bytes) : '';
    if (!whole.includes('sheetData')) return [name, bytes];
    const xml = whole.replace(/<(?:\w+:)?dimension\b[^<>]*\/>/, '');
    let rows = 0;
    let columns = 1;
    for (const [, letters, row] of xml.matchAll(/\sr\s*=\s*["']([A-Z]*)(\d+)["']/g)) {
      rows = Math.max(rows, Number(row));
      columns = Math.max(columns, columnNumber(letters));
    }
    if ((cells += rows * columns) > LIMITS.workbookCells) {
      const limit = `the limit of ${formatCount(LIMITS.workbookCells)} cells`;
      throw errorAt(path, undefined, `its sheets stretch over more than ${limit}; copy the table to a new workbook`);
    }
    return [name, strToU8(xml)];
  });
  return Object.fromEntries(entries);
}

/** Only the first of merged cells holds the value. The rows below it that are not empty get it too. */
function unmerge(data: unknown[][], ranges: readonly string[]): void {
  const isUsed = data.map((values) => values.some((value) => value !== null));
  let budget: number = LIMITS.workbookCells;
  for (const range of ranges) {
    const [, letters = 'A', top, bottom] = /^([A-Z]+)(\d+):[A-Z]+(\d+)$/.exec(range) ?? [];
    const column = columnNumber(letters) - 1;
    for (let row = Number(top); row < Math.min(Number(bottom), data.length) && budget-- > 0; row++)
      if (isUsed[row] && column < data[row].length) data[row][column] ??= data[Number(top) - 1]?.[column] ?? null;
  }
}

function toSheet(name: string, position: number, data: readonly (readonly unknown[])[]): Sheet {
  const typed: Sheet['typed'] = [];
  const cellText = (value: unknown, column: number): string => {
    if (value === null || typeof value === 'string') return value ?? '';
    if (value instanceof Date) return value.toISOString().replace('T00:00:00.000Z', '');
    const text = typeof value === 'number' ? String(value) : value ? 'TRUE' : 'FALSE';
    (typed[column] ??= new Map()).set(text, typeof value === 'number' ? 'n' : 'b');
    return text;
  };
  const grid = data.map((values, i) => ({ line: i + 1, cells: values.map(cellText) }));
  return { name, position, typed, grid: grid.filter(({ cells }) => cells.some((cell) => cell.trim())) };
}

/** The workbook's parts, and its sheets that are neither empty nor hidden. */
export async function openWorkbook(source: Source): Promise<Workbook> {
  try {
    const parts = unpack(source);
    // The reader gets the checked parts, not the user's archive, which it would unpack without limit.
    const checked = zipSync(withinCellLimit(source.path, parts), { level: 0 });
    const sheets = await readWorkbook(Buffer.from(checked.buffer, checked.byteOffset, checked.length), { trim: false });
    const visible = sheetsIn(parts).flatMap(({ hidden, merged }, i) => {
      if (hidden) return [];
      unmerge(sheets[i].data, merged());
      return toSheet(sheets[i].sheet, i, sheets[i].data);
    });
    return { parts, sheets: visible.filter(({ grid }) => grid.length > 0) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw errorAt(
      source.path,
      undefined,
      'this is not a readable .xlsx workbook; it may be damaged, or have a password',
    );
  }
}
