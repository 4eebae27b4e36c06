import { posix } from 'node:path';
import { strFromU8, strToU8, unzipSync, zipSync, type Unzipped } from 'fflate';
import { groupBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';

export interface NewCell {
  column: number;
  text: string;
  /** A number or a truth value. Anything else is written as a string, which no spreadsheet runs. */
  type?: 'n' | 'b';
}

/** Excel's limit. */
const SHEET_ROWS = 1_048_576;
/** Fixed, so that the same rows give the same bytes. In local time, as ZIP stores it. */
const MODIFIED = new Date(2000, 0, 1);
const ROW = /(<(?:\w+:)?row\b[^<>]*(?<!\/)>)([^]*?)(<\/(?:\w+:)?row>)/g;

const columnLetters = (column: number): string =>
  (column < 26 ? '' : columnLetters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
/** From 1. */
export const columnNumber = (letters: string): number =>
  [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);
const attribute = (tag: string, name: string): string =>
  new RegExp(`\\s${name}\\s*=\\s*(["'])(.*?)\\1`).exec(tag)?.[2] ?? '';
const tagsIn = (xml: string, name: string): string[] =>
  xml.match(new RegExp(`<(?:\\w+:)?${name}\\s(?:[^<>"]|"[^<"]*")*>`, 'g')) ?? [];
const textOf = (parts: Unzipped, name: string): string => (parts[name] ? strFromU8(parts[name]) : '');

/** The parts that a part refers to, by the id of the reference. */
function relationsOf(parts: Unzipped, name: string): Map<string, string> {
  const folder = posix.dirname(name);
  const tags = tagsIn(textOf(parts, `${folder}/_rels/${posix.basename(name)}.rels`), 'Relationship');
  return new Map(
    tags.map((tag) => [attribute(tag, 'Id'), posix.resolve('/', folder, attribute(tag, 'Target')).slice(1)]),
  );
}

function cellXml({ column, text, type }: NewCell, row: number, ns: string, style = ''): string {
  const start = `<${ns}c r="${columnLetters(column)}${row}"${style && ` s="${style}"`}`;
  if (type) return `${start} t="${type}"><${ns}v>${type === 'b' ? Number(text === 'TRUE') : text}</${ns}v></${ns}c>`;
  const escaped = text.replace(/[&<>\r]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return `${start} t="inlineStr"><${ns}is><${ns}t xml:space="preserve">${escaped}</${ns}t></${ns}is></${ns}c>`;
}

/** The workbook's sheets in order: each one's part, whether it is hidden, and its merged ranges, such as `B2:B5`. */
export function sheetsIn(parts: Unzipped): { part: string; hidden: boolean; merged: () => string[] }[] {
  const relations = relationsOf(parts, 'xl/workbook.xml');
  return tagsIn(textOf(parts, 'xl/workbook.xml'), 'sheet').map((tag) => {
    const part = relations.get(attribute(tag, '\\w+:id')) ?? '';
    const merged = () => tagsIn(textOf(parts, part), 'mergeCell').map((cell) => attribute(cell, 'ref'));
    return { part, hidden: /hidden/i.test(attribute(tag, 'state')), merged };
  });
}

/** For each sheet, the workbook with these rows of it emptied. No row moves, so formulas keep their meaning. */
export function* withRowsCleared(workbook: Uint8Array, numbers: ReadonlySet<number>): Generator<Uint8Array> {
  const parts = unzipSync(workbook);
  for (const name of relationsOf(parts, 'xl/workbook.xml').values()) {
    const xml = textOf(parts, name);
    if (!xml.includes('sheetData>')) continue;
    const cleared = xml.replace(ROW, (row, start: string, _, end: string) =>
      numbers.has(Number(attribute(start, 'r'))) ? start + end : row,
    );
    yield zipSync({ ...parts, [name]: strToU8(cleared) }, { mtime: MODIFIED });
  }
}

/** A row's cells, with these in their places. A cell keeps its style. */
function withRowCells(content: string, row: number, cells: readonly NewCell[], ns: string): string {
  const byColumn = new Map<number, string>();
  let last = -1;
  for (const [cell, tag] of content.matchAll(/(<(?:\w+:)?c\b[^<>]*)(?:\/>|(?<!\/)>[^]*?<\/(?:\w+:)?c>)/g)) {
    last = (columnNumber(attribute(tag, 'r').replace(/\d+/, '')) || last + 2) - 1;
    byColumn.set(last, cell);
  }
  for (const cell of cells) {
    const [tag] = (byColumn.get(cell.column) ?? '').split('>', 1);
    byColumn.set(cell.column, cellXml(cell, row, ns, attribute(tag, 's')));
  }
  return [...byColumn]
    .sort(([a], [b]) => a - b)
    .map(([, cell]) => cell)
    .join('');
}

/** The workbook with these cells changed. Merged cells among them are parted, and each gets the value that it showed. */
export function withCells(
  parts: Unzipped,
  sheet: number,
  edits: readonly (NewCell & { row: number })[],
  shownAt: (row: number, column: number) => NewCell,
): Uint8Array {
  const name = sheetsIn(parts)[sheet].part;
  const xml = textOf(parts, name);
  const ns = /<\/(\w+:)?sheetData>/.exec(xml)![1] ?? '';
  const parted: { top: number; bottom: number; column: number }[] = [];
  const unmerged = xml
    .replace(/<(?:\w+:)?mergeCell\s[^<>]*\/>/g, (tag) => {
      const [, letters = 'A', top, bottom] = /^([A-Z]+)(\d+):[A-Z]+(\d+)$/.exec(attribute(tag, 'ref')) ?? [];
      const merged = { top: Number(top), bottom: Number(bottom), column: columnNumber(letters) - 1 };
      if (!edits.some(({ row, column }) => column === merged.column && row >= merged.top && row <= merged.bottom))
        return tag;
      parted.push(merged);
      return '';
    })
    .replace(/(<(?:\w+:)?mergeCells)\s[^<>]*(?<!\/)>/, '$1>')
    .replace(/<(?:\w+:)?mergeCells>\s*<\/(?:\w+:)?mergeCells>/, '');
  const byRow = groupBy(edits, ({ row }) => row);
  let number = 0;
  const edited = unmerged.replace(ROW, (whole, start: string, content: string, end: string) => {
    number = Number(attribute(start, 'r')) || number + 1;
    const shown = parted.filter(({ top, bottom }) => number > top && number <= bottom);
    const cells = [...shown.map(({ column }) => shownAt(number, column)), ...(byRow.get(number) ?? [])];
    return cells.length > 0 ? start + withRowCells(content, number, cells, ns) + end : whole;
  });
  return zipSync({ ...parts, [name]: strToU8(edited) }, { mtime: MODIFIED });
}

/**
 * The workbook with rows after a sheet's last value or formula. Its XML is spliced, not rewritten, so that styles, formulas,
 * charts and whatever else a library would not know of survive.
 */
export function withSheetRows(parts: Unzipped, sheet: number, rows: NewCell[][]): Uint8Array {
  const name = sheetsIn(parts)[sheet].part;
  const xml = textOf(parts, name);
  const { 1: ns = '', index: end } = /<\/(\w+:)?sheetData>/.exec(xml)!;

  // Rows that hold only formatting often follow the data. Those that the new rows take the place of are dropped.
  let number = 0;
  const starts = Array.from(xml.matchAll(/<(?:\w+:)?row\b[^<>]*>/g), ({ 0: tag, index }) => ({
    index,
    number: (number = Number(attribute(tag, 'r')) || number + 1),
  }));
  const lastUsed =
    Array.from(xml.slice(0, end).matchAll(/<(?:\w+:)?(?:v|f|is)[\s>]/g), ({ index }) => index).at(-1) ?? 0;
  const lastRow = starts.findLast(({ index }) => index < lastUsed)?.number ?? 0;
  const newLast = lastRow + rows.length;
  if (newLast > SHEET_ROWS) throw new InputError('The rows do not fit in one sheet of a workbook. Use a CSV file.');
  const startAfter = (row: number): number => Math.min(end, starts.find((start) => start.number > row)?.index ?? end);
  const added = rows.map((cells, i) => {
    const row = lastRow + i + 1;
    const sorted = cells.toSorted((a, b) => a.column - b.column);
    return `<${ns}row r="${row}">${sorted.map((cell) => cellXml(cell, row, ns)).join('')}</${ns}row>`;
  });
  const stretched = (text: string): string =>
    text.replace(
      /(<(?:\w+:)?(?:dimension|autoFilter|table)\b[^<>]*\sref="[A-Z]+\d+:[A-Z]+)(\d+)/g,
      (whole, head: string, row: string) =>
        Number(row) >= lastRow && !/totalsRowCount="1"/.test(text) ? head + Math.max(newLast, Number(row)) : whole,
    );

  const changed = {
    ...parts,
    [name]: strToU8(stretched(xml.slice(0, startAfter(lastRow)) + added.join('') + xml.slice(startAfter(newLast)))),
  };
  for (const table of relationsOf(parts, name).values()) {
    if (table.includes('/tables/') && parts[table]) changed[table] = strToU8(stretched(textOf(parts, table)));
  }
  return zipSync(changed, { mtime: MODIFIED });
}
