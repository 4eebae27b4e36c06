// Rows from records of named fields, whether JSON, a table or Parquet holds them.
import { errorAt, listed, quoted } from '../../base/messages.js';
import type { Range } from '../../data/example.js';
import type { Row } from '../../data/row.js';
import { assertTexts, sampleOf } from './columns.js';
import { readSpans } from './conventions.js';
import type { Parsed, ReadContext } from './format.js';
import type { JsonRecord } from './json-records.js';
import { findShape, textKeysOf, textOf, type Shape } from './json-shape.js';
import { readTokens, type SpanField } from './json-spans.js';
import { NamesBesideNumbers } from './label-columns.js';
import { CODE_POINTS, describeConvention, inOrder } from './offsets.js';
import { asList, scalarText } from './printed.js';
import { decoded, findRecodings, type ClassNames } from './recodings.js';
import { joinTokens } from './tags.js';

/** Where the words stand in the text, if it holds them all in order. */
function placesOf(words: readonly string[], text: string): Range[] | undefined {
  const tokens: Range[] = [];
  for (const word of words) {
    const start = text.indexOf(word, tokens.at(-1)?.end);
    if (start < 0) return undefined;
    tokens.push({ start, end: start + word.length });
  }
  return tokens;
}

function readRow(path: string, record: JsonRecord, shape: Shape): Row {
  const { fields, line, id } = record;
  const row: Row = { line, id, text: '', labels: shape.label?.read(path, record) };
  if (shape.answers) row.rejected = (fields.answer ?? 'accept') !== 'accept';
  // Argilla
  if (fields.annotation === null || fields.status === 'Discarded')
    row.rejected = 'prediction' in fields || row.rejected;
  const words = shape.words ? asList(fields[shape.words]).map(scalarText) : undefined;
  if (words && (shape.tags.size > 0 || shape.text === undefined)) {
    const { text, tokens } = joinTokens(words);
    const spans = [...shape.tags].flatMap(([name, column]) => {
      const tags = asList(fields[name]).map(scalarText);
      if (tags.length === words.length) return column.read(tokens, tags, path, () => line);
      throw errorAt(
        path,
        line,
        `${words.length} tokens have ${tags.length} tags in ${quoted(name)}; give each token one`,
      );
    });
    return {
      ...row,
      text,
      ...(shape.tags.size > 0 && { tokens, spans: inOrder(spans) }),
      ...(shape.spans && { tokens }),
    };
  }
  row.text = textOf(path, record, shape);
  if (shape.spans && words?.length) row.tokens = placesOf(words, row.text);
  if (shape.spans && shape.tokens) row.tokens = readTokens(row.text, fields[shape.tokens]);
  return row;
}

function addSpans(
  path: string,
  rows: Row[],
  records: readonly JsonRecord[],
  field: SpanField,
  hasText: boolean,
  { options }: ReadContext,
): void {
  const annotated = rows.map((row, i) => ({ row, written: field.read(records[i].fields[field.key]) }));
  field.convention = readSpans(path, annotated, field.usual ?? (hasText ? CODE_POINTS : { unit: 'tokens' }), options);
  for (const row of rows) {
    const starts = new Set(row.tokens?.map(({ start }) => start));
    const ends = new Set(row.tokens?.map(({ end }) => end));
    if (!row.spans?.every(({ start, end }) => starts.has(start) && ends.has(end))) row.tokens = undefined;
  }
}

export function readFields(
  path: string,
  stored: readonly JsonRecord[],
  context: ReadContext,
  classNames?: ClassNames,
): Parsed & { shape: Shape } {
  const recodings = findRecodings(
    sampleOf(stored).map(({ fields }) => fields),
    classNames,
  );
  const records =
    recodings.length === 0
      ? stored
      : stored.map((record) => ({ ...record, fields: decoded(record.fields, recodings) }));
  const shape = { ...findShape(path, records, context.options, context.tagNames), recodings };
  const { label, spans, tags } = shape;
  const rows = records.map((record) => readRow(path, record, shape));
  assertTexts(path, rows, context.options);
  const textColumns = tags.size > 0 || shape.text === undefined ? undefined : textKeysOf(shape);
  const detected = [`The text is in ${(textColumns ?? [shape.words ?? '']).map((key) => quoted(key)).join(' and ')}.`];
  if (label) detected.push(`Labels are in ${listed(label.keys)}.`);
  if (spans) {
    addSpans(path, rows, records, spans, shape.text !== undefined, context);
    detected.push(`Spans are in ${quoted(spans.key)}. Their offsets count ${describeConvention(spans.convention)}.`);
  }
  if (tags.size > 0) detected.push(`The tag lists are ${listed([...tags.keys()])}.`);
  detected.push(...new Set(Array.from(tags.values(), (column) => column.describe(context.problems))));
  const names = label && classNames?.get(label.keys[0]);
  const numbered = label instanceof NamesBesideNumbers ? label.numberOf : new Map(names?.map((name, i) => [name, i]));
  return { rows, detected, textColumns, shape, listsLabels: label?.listed || names !== undefined, numbered };
}
