import { listed, quoted } from '../printable.js';
import { errorAt } from '../problems.js';
import { hasLabels, hasSpans, type Codec, type Content, type Row } from './format.js';
import { LabelField } from './json-labels.js';
import { asList, readRecords, type JsonRecord, type Records } from './json-records.js';
import { findShape, scalarText, type Shape } from './json-shape.js';
import { SpanField, readTokens } from './json-spans.js';
import { jsonWriter, newJsonArray, newJsonLines } from './json-writer.js';
import { createLabelStudio, isLabelStudio, readLabelStudio } from './label-studio.js';
import { joinTokens } from './tags.js';

function readTagged(path: string, { fields, line }: JsonRecord, shape: Shape, key: string): Content {
  const words = asList(fields[key]).map(scalarText);
  const { text, tokens } = joinTokens(words);
  const spans = [...shape.tags].flatMap(([name, column]) => {
    const tags = asList(fields[name]).map(scalarText);
    if (tags.length !== words.length) {
      throw errorAt(
        path,
        line,
        `${words.length} tokens have ${tags.length} tags in ${quoted(name)}; give each token one`,
      );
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
  return {
    ...row,
    spans,
    broken,
    tokens: shape.tokens ? readTokens(row.text, fields[shape.tokens], spans) : undefined,
  };
}

const read: Codec['read'] = async (path, context) => {
  const file = readRecords(await context.open(path));
  const { records } = file;
  if (context.options.format === 'label-studio' || isLabelStudio(records)) return readLabelStudio(path, file, context);
  const shape = findShape(path, records, context.options);
  const rows = records.map((record) => readRow(path, record, shape));

  const detected = [`The text is in ${quoted(shape.words ?? shape.text ?? '')}.`];
  if (shape.label) detected.push(`Labels are in ${quoted(shape.label.key)}.`);
  if (shape.spans) detected.push(`Spans are in ${quoted(shape.spans.key)}.`);
  if (shape.tags.size > 0) detected.push(`The tag lists are ${listed([...shape.tags.keys()])}.`);
  detected.push(...new Set(Array.from(shape.tags.values(), (column) => column.describe(context.problems))));

  const isDoccano = /^labels?$/.test(shape.spans?.key ?? '') || /"(Comments|start_offset)"/.test(records[0].json);
  const tool = shape.answers || shape.tokens ? 'prodigy' : isDoccano ? 'doccano' : 'jsonl';
  return { rows, detected, format: file.container === 'json' ? 'json' : tool, appender: jsonWriter(shape, file) };
};

/** The formats differ only in the shape that a new file gets. */
function codec(withRecords: Records['withRecords'], shapeFor: (rows: readonly Content[]) => Partial<Shape>): Codec {
  return {
    read,
    create: (rows) =>
      jsonWriter({ text: 'text', tags: new Map(), ...shapeFor(rows) }, { records: [], positional: false, withRecords }),
  };
}

const hasSeveralLabels = (rows: readonly Content[]): boolean => rows.some(({ labels = [] }) => labels.length > 1);

function plainShape(rows: readonly Content[]): Partial<Shape> {
  return {
    label: hasLabels(rows) ? new LabelField('label', hasSeveralLabels(rows)) : undefined,
    spans: hasSpans(rows) ? new SpanField('spans', {}) : undefined,
  };
}

export const json = codec(newJsonArray, plainShape);
export const jsonLines = codec(newJsonLines, plainShape);
export const labelStudio: Codec = { read, create: createLabelStudio };

export const doccano = codec(newJsonLines, (rows) => ({
  label: hasLabels(rows) ? new LabelField(hasSpans(rows) ? 'cats' : 'label', true) : undefined,
  spans: hasSpans(rows) ? new SpanField(hasLabels(rows) ? 'entities' : 'label', []) : undefined,
}));

export const prodigy = codec(newJsonLines, (rows) => ({
  answers: true,
  label: hasLabels(rows) ? new LabelField('accept', true) : undefined,
  ...(hasSpans(rows) && { tokens: 'tokens', spans: new SpanField('spans', { token_start: 0 }) }),
}));
