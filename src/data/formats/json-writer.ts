import { refuseOverlap, refuseSeveralLabels, type Content, type Writer } from './format.js';
import type { Records } from './json-records.js';
import type { Shape } from './json-shape.js';
import { writeTokens } from './json-spans.js';
import { wordsOf } from './tags.js';

function fieldsOf(row: Content, shape: Shape): Map<string, string> {
  const fields = new Map<string, string>();
  const { words, tokens } = shape.words || shape.tokens || shape.spans ? wordsOf(row) : { words: [], tokens: [] };
  if (shape.text !== undefined) fields.set(shape.text, JSON.stringify(row.text));
  if (shape.words) fields.set(shape.words, JSON.stringify(words));
  if (shape.tokens) fields.set(shape.tokens, writeTokens(row.text, tokens));
  if (shape.label) fields.set(shape.label.key, shape.label.write(row.labels ?? []));
  if (shape.spans) fields.set(shape.spans.key, shape.spans.write(row, tokens));
  const columns = [...shape.tags.values()];
  for (const [key, column] of shape.tags) {
    const own = (row.spans ?? []).filter(
      ({ type }) => (columns.find((other) => other.has(type)) ?? columns[0]) === column,
    );
    fields.set(key, JSON.stringify(column.write(tokens, own)));
  }
  if (shape.answers) fields.set('answer', '"accept"');
  return fields;
}

/** Writes records of the shape. Fields that Tenfold does not use are left out, or null in an array. */
export function jsonWriter(shape: Shape, { records, positional, withRecords }: Omit<Records, 'container'>): Writer {
  const serialise = (fields: Map<string, string>): string =>
    positional
      ? `[${Object.keys(records[0].fields)
          .map((key) => fields.get(key) ?? 'null')
          .join(', ')}]`
      : `{${Array.from(fields, ([key, json]) => `${JSON.stringify(key)}: ${json}`).join(', ')}}`;
  return {
    refuse: (row) =>
      (shape.tags.size > 0 ? refuseOverlap(row) : undefined) ??
      (row.labels?.length && !shape.label?.holdsSeveral ? refuseSeveralLabels(row) : undefined),
    write: (rows) => withRecords(rows.map((row) => serialise(fieldsOf(row, shape)))),
  };
}

export function newJsonLines(records: string[]): Uint8Array {
  return Buffer.from(records.map((json) => `${json}\n`).join(''));
}

export function newJsonArray(records: string[]): Uint8Array {
  return Buffer.from(`[\n${records.map((json) => `  ${json}`).join(',\n')}\n]\n`);
}
