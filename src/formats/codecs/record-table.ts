// A table whose rows are read as JSON records are: one with entities in its cells, or with labels in several columns.
import { groupBy } from '../../base/collections.js';
import type { Row } from '../../data/row.js';
import { usualColumns } from './column-names.js';
import type { Cells } from './columns.js';
import type { ReadOptions } from './format.js';
import { headerOf, sample } from './grid.js';
import type { JsonRecord } from './json-records.js';
import { textKeysOf } from './json-shape.js';
import { holdsSpans } from './json-spans.js';
import { recordWriter } from './json-writer.js';
import { markKeys, markListLength, twinKeys } from './label-columns.js';
import { asList, scalarText, type Fields } from './printed.js';
import { decoded, findRecodings } from './recodings.js';
import { readFields } from './records.js';
import type { TableReader } from './table.js';

function needsRecords(stored: readonly Fields[], keys: string[], { labelColumn }: ReadOptions): boolean {
  const recodings = findRecodings(stored);
  const rows = stored.map((fields) => decoded(fields, recodings));
  const lists = keys.filter((key) => rows.some((fields) => asList(fields[key]).length > 0));
  const holdsEntities = (key: string) => rows.some((fields) => holdsSpans(fields[key]));
  if (lists.length > 1 || keys.some((key) => holdsEntities(key) || markListLength(rows, key))) return true;
  if (labelColumn !== undefined) return labelColumn.includes(',');
  return markKeys(rows, keys).length > 0 || usualColumns('label', keys).some((i) => twinKeys(rows, keys, keys[i]));
}

const asSpan = (fields: Fields): Fields =>
  Object.fromEntries(
    Object.entries(fields).map(([key, cell]) => [key, /^\d+(\.0)?$/.test(scalarText(cell)) ? Number(cell) : cell]),
  );

/** Where each row is one mention, as `text,start,end,label`: a record for each text. */
function byText(records: readonly JsonRecord[], keys: string[]): JsonRecord[] | undefined {
  const text = keys[usualColumns('text', keys)[0]];
  const spanOf = ({ fields }: JsonRecord) => asSpan({ ...fields, [text]: null });
  const isSpan = (span: Fields) => holdsSpans([span]) && Object.values(span).filter(Number.isInteger).length >= 2;
  if (text === undefined || !isSpan(spanOf(records[0]))) return undefined;
  return Array.from(
    groupBy(records, ({ fields }) => fields[text]),
    ([cell, own]) => ({
      ...own[0],
      fields: { text: cell, spans: own.map(spanOf).filter(isSpan) },
    }),
  );
}

export const readRecordTable: TableReader = (path, grid, medium, context) => {
  const top = headerOf(grid, context.options);
  if (top < 0 || top === grid.length - 1) return undefined;
  const header = grid[top].cells;
  const keys = header.map((name, i) => name.trim() || `Unnamed: ${i}`);
  const fieldsOf = (cells: Cells): Fields =>
    Object.fromEntries(keys.map((key, i) => [key, medium.unescape(cells[i] ?? '')]));
  const recordsOf = (rows: typeof grid) =>
    rows
      .filter(({ cells }) => header.some((name, i) => name !== (cells[i] ?? '')))
      .map(({ line, cells }) => ({ line, fields: fieldsOf(cells), json: '' }));
  const some = sample(grid, top + 1).map(fieldsOf);
  const areMentions = !context.options.labelColumn && byText([{ line: 0, fields: some[0], json: '' }], keys);
  if (!areMentions && !needsRecords(some, keys, context.options)) return undefined;

  medium.assertWidth?.(top + 1, keys.length);
  const records = recordsOf(grid.slice(top + 1));
  if (areMentions)
    return readFields(path, byText(records, keys)!, { ...context, options: { task: context.options.task } });
  const { shape, ...reading } = readFields(path, records, context);
  const cellOf = (key: string, json = 'null'): string => {
    const value: unknown = JSON.parse(json);
    if (value && typeof value === 'object') return json;
    return textKeysOf(shape).includes(key) || key === shape.words
      ? medium.escape(scalarText(value))
      : scalarText(value);
  };
  const editsOf = ([{ line }, fields]: [Row, Map<string, string>]) =>
    keys.flatMap((key, column) => (fields.has(key) ? { line, column, text: cellOf(key, fields.get(key)) } : []));
  const writer = recordWriter(
    shape,
    (added) => medium.write(added.map((fields) => keys.map((key) => cellOf(key, fields.get(key))))),
    (changes) => medium.edit(changes.flatMap(editsOf)),
  );
  const refuse: typeof writer.refuse = (row) => medium.refuse?.(row) ?? writer.refuse?.(row);
  return { ...reading, appender: { ...writer, oneLine: medium.oneLine, refuse } };
};
