// A table whose rows are read as JSON records are: one with lists in its cells, or with labels in several columns.
import { usualColumns } from './column-names.js';
import type { Cells } from './columns.js';
import type { ReadContext, ReadOptions, Reading } from './format.js';
import { headerOf, sample, type GridRow } from './grid.js';
import { holdsSpans } from './json-spans.js';
import { recordWriter } from './json-writer.js';
import { markKeys, markListLength, twinKeys } from './label-columns.js';
import { parseCell, printerLike, scalarText, type Fields } from './printed.js';
import { readFields } from './records.js';
import type { Medium } from './table.js';

function needsRecords(rows: readonly Fields[], keys: string[], { labelColumn }: ReadOptions): boolean {
  const holdsEntities = (key: string) => rows.some((fields) => holdsSpans(fields[key]));
  if (keys.some((key) => holdsEntities(key) || markListLength(rows, key))) return true;
  if (labelColumn !== undefined) return labelColumn.includes(',');
  return markKeys(rows, keys).length > 0 || usualColumns('label', keys).some((i) => twinKeys(rows, keys, keys[i]));
}

export function readRecordTable(
  path: string,
  grid: readonly GridRow[],
  medium: Medium,
  context: ReadContext,
): Reading | undefined {
  const top = headerOf(grid, context.options);
  if (top < 0) return undefined;
  const header = grid[top].cells;
  const keys = header.map((name, i) => name.trim() || `Unnamed: ${i}`);
  const some = sample(grid, top + 1);
  const columns = keys.map((_, i) => some.map((cells) => cells[i] ?? '').filter((cell) => cell.trim()));
  const hasLists = columns.map((cells) => cells.filter((cell) => parseCell(cell)).length > cells.length / 2);
  const fieldsOf = (cells: Cells): Fields =>
    Object.fromEntries(
      keys.map((key, i) => [key, (hasLists[i] && parseCell(cells[i] ?? '')) || medium.unescape(cells[i] ?? '')]),
    );
  if (some.length === 0 || !needsRecords(some.map(fieldsOf), keys, context.options)) return undefined;

  medium.assertWidth?.(top + 1, keys.length);
  const records = grid
    .slice(top + 1)
    .filter(({ cells }) => header.some((name, i) => name !== (cells[i] ?? '')))
    .map(({ line, cells }) => ({ line, fields: fieldsOf(cells), json: '' }));
  const { shape, ...reading } = readFields(path, records, context);
  const printers = columns.map((cells) => printerLike(cells));
  const cellOf = (key: string, column: number, json = 'null'): string => {
    const value: unknown = JSON.parse(json);
    if (value && typeof value === 'object') return printers[column](value);
    return key === shape.text ? medium.escape(scalarText(value)) : scalarText(value);
  };
  const writer = recordWriter(shape, (added) =>
    medium.write(added.map((fields) => keys.map((key, i) => cellOf(key, i, fields.get(key))))),
  );
  const refuse: typeof writer.refuse = (row) => medium.refuse?.(row) ?? writer.refuse?.(row);
  return { ...reading, appender: { ...writer, oneLine: medium.oneLine, refuse } };
}
