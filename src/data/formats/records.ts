// Rows from records of named fields, whether JSON, a table or Parquet holds them.
import { listed, quoted } from '../printable.js';
import { errorAt } from '../problems.js';
import type { Content, ReadContext, Reading, Row } from './format.js';
import type { JsonRecord } from './json-records.js';
import { findShape, type Shape } from './json-shape.js';
import { readTokens } from './json-spans.js';
import { NamesBesideNumbers } from './label-columns.js';
import { asList, scalarText } from './printed.js';
import { joinTokens } from './tags.js';

function readTagged(path: string, { fields, line }: JsonRecord, shape: Shape, key: string): Content {
  const words = asList(fields[key]).map(scalarText);
  const { text, tokens } = joinTokens(words);
  const spans = [...shape.tags].flatMap(([name, column]) => {
    const tags = asList(fields[name]).map(scalarText);
    if (tags.length !== words.length) {
      const found = `${words.length} tokens have ${tags.length} tags in ${quoted(name)}`;
      throw errorAt(path, line, `${found}; give each token one`);
    }
    return column.read(tokens, tags, path, () => line);
  });
  if (shape.tags.size === 0) return { text };
  return { text, tokens, spans: spans.sort((a, b) => a.start - b.start || b.end - a.end) };
}

function readRow(path: string, record: JsonRecord, shape: Shape): Row {
  const { fields, line, id } = record;
  const row: Row = { line, id, text: '', labels: shape.label?.read(path, record) };
  if (shape.answers) row.rejected = (fields.answer ?? 'accept') !== 'accept';
  if (shape.words) return { ...row, ...readTagged(path, record, shape, shape.words) };
  const text = fields[shape.text ?? ''];
  if (text && typeof text === 'object') throw errorAt(path, line, 'the text must be a string; see --text-column');
  row.text = scalarText(text);
  if (!shape.spans) return row;
  const { spans, broken } = shape.spans.read(row.text, fields[shape.spans.key]);
  const tokens = shape.tokens ? readTokens(row.text, fields[shape.tokens], spans) : undefined;
  return { ...row, spans, broken, tokens };
}

export function readFields(
  path: string,
  records: readonly JsonRecord[],
  { options, problems }: ReadContext,
): Reading & { shape: Shape } {
  const shape = findShape(path, records, options);
  const { label } = shape;
  const rows = records.map((record) => readRow(path, record, shape));
  const detected = [`The text is in ${quoted(shape.words ?? shape.text ?? '')}.`];
  if (label) detected.push(`Labels are in ${listed(label.keys)}.`);
  if (shape.spans) detected.push(`Spans are in ${quoted(shape.spans.key)}.`);
  if (shape.tags.size > 0) detected.push(`The tag lists are ${listed([...shape.tags.keys()])}.`);
  detected.push(...new Set(Array.from(shape.tags.values(), (column) => column.describe(problems))));
  const numbered = label instanceof NamesBesideNumbers ? label.numberOf : undefined;
  return { rows, detected, shape, listsLabels: label?.listed, numbered };
}
