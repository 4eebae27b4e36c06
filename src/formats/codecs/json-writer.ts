import type { JSONPath } from 'jsonc-parser';
import { splitColumns, type Content, type Row } from '../../data/row.js';
import { correcting, type Correction, type Output, type Writer } from './format.js';
import type { JsonRecord, Records } from './json-records.js';
import { textKeysOf, type Shape } from './json-shape.js';
import { writeTokens } from './json-spans.js';
import { asList, isObject, parsePrinted } from './printed.js';
import { joinTokens, wordsOf } from './tags.js';

/** Where a file keeps only the words, offsets are into the text that they make. */
function respaced(row: Content): Content {
  const { words, tokens: before } = wordsOf(row);
  const { text, tokens } = joinTokens(words);
  const spans = row.spans?.map((span) => ({
    ...span,
    start: tokens[before.findIndex(({ end }) => end > span.start)].start,
    end: tokens[before.findLastIndex(({ start }) => start < span.end)].end,
  }));
  return { ...row, text, tokens, spans };
}

function fieldsOf(given: Content, shape: Shape): Map<string, string> {
  const row = shape.spans && shape.text === undefined ? respaced(given) : given;
  const fields = new Map<string, string>();
  const { words, tokens } = shape.words || shape.tokens || shape.spans ? wordsOf(row) : { words: [], tokens: [] };
  const keys = textKeysOf(shape);
  const cells = splitColumns(row.text, keys.length);
  keys.forEach((key, i) => fields.set(key, JSON.stringify(cells[i])));
  if (shape.words) fields.set(shape.words, JSON.stringify(words));
  if (shape.tokens) fields.set(shape.tokens, writeTokens(row.text, tokens));
  for (const [key, json] of (row.labels && shape.label?.write(row.labels)) ?? []) fields.set(key, json);
  if (shape.spans) fields.set(shape.spans.key, shape.spans.write(shape.words ? { ...row, tokens } : row, tokens)!);
  const columns = [...shape.tags.values()];
  for (const [key, column] of shape.tags) {
    const own = (row.spans ?? []).filter(
      ({ type }) => (columns.find((other) => other.has(type)) ?? columns[0]) === column,
    );
    const tags = column.write(tokens, own);
    fields.set(key, JSON.stringify(column.numbered ? tags.map(Number) : tags));
  }
  if (shape.answers) fields.set('answer', '"accept"');
  for (const [key, json] of shape.constants ?? []) fields.set(key, json);
  for (const { key, encode } of shape.recodings?.toReversed() ?? [])
    if (fields.has(key)) fields.set(key, JSON.stringify(encode(JSON.parse(fields.get(key)!))));
  return fields;
}

/** The fields that a correction changes, as JSON. */
function changedFields(row: Correction, shape: Shape): [Row, Map<string, string>] {
  const before = fieldsOf(row.replaces, shape);
  return [row.replaces, new Map([...fieldsOf(row, shape)].filter(([key, json]) => json !== before.get(key)))];
}

/** `write` gets each row's fields as JSON, less those that Tenfold does not use. `edit` gets those that change. */
export function recordWriter(
  shape: Shape,
  write: (records: Map<string, string>[]) => Output | Promise<Output>,
  edit?: (changes: [Row, Map<string, string>][]) => Output | Promise<Output>,
): Writer {
  const writer: Writer = {
    refuse(row) {
      if (row.labels?.some((label) => shape.label?.lacks?.(label))) return 'the file has no column for a label';
      if (shape.spans && !shape.words && !shape.spans.write(row, []))
        return 'the file counts words, and a span cuts one';
      const reason = Array.from(shape.tags.values(), (column) => column.refuse(row)).find(Boolean);
      if (reason || !shape.recodings?.length) return reason;
      return [...fieldsOf(row, shape).values()].every(Boolean) ? undefined : 'a label or tag has no number in the file';
    },
    write: (rows) => write(rows.map((row) => fieldsOf(row, shape))),
  };
  return edit ? correcting(writer, (rows) => edit(rows.map((row) => changedFields(row, shape)))) : writer;
}

const objectOf = (fields: Iterable<[string, string]>): string =>
  `{${Array.from(fields, ([key, json]) => `${JSON.stringify(key)}: ${json}`).join(', ')}}`;

/** An array like `model`. Fields with names go in the object that has its place there. */
function arrayOf(fields: Map<string, string>, model: JsonRecord): string {
  const named = objectOf([...fields].filter(([key]) => !/^\d+$/.test(key)));
  const items = asList(parsePrinted(model.json)).map(
    (_, i) => fields.get(`${i + 1}`) ?? (i + 1 in model.fields ? 'null' : named),
  );
  return `[${items.join(', ')}]`;
}

/** In an array, a field is known by its position from 1, or else lies in the object among the items. */
function pathOf(key: string, record: JsonRecord, positional: boolean): JSONPath {
  if (!positional) return [key];
  return /^\d+$/.test(key) ? [Number(key) - 1] : [asList(parsePrinted(record.json)).findIndex(isObject), key];
}

export function jsonWriter(
  shape: Shape,
  {
    records,
    positional,
    withRecords,
    withValues,
  }: Pick<Records, 'records' | 'positional' | 'withRecords'> & Partial<Records>,
): Writer {
  return recordWriter(
    shape,
    (added) => withRecords(added.map((fields) => (positional ? arrayOf(fields, records[0]) : objectOf(fields)))),
    withValues &&
      ((changes) =>
        withValues(changes, (fields, record) =>
          Array.from(fields, ([key, json]) => [pathOf(key, record, positional), json]),
        )),
  );
}

export function newJsonLines(records: string[]): Uint8Array {
  return Buffer.from(records.map((json) => `${json}\n`).join(''));
}

export function newJsonArray(records: string[]): Uint8Array {
  return Buffer.from(`[\n${records.map((json) => `  ${json}`).join(',\n')}\n]\n`);
}
