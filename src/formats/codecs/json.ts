import { hasLabels, hasSpans, type Block, type Content } from '../../data/row.js';
import { refuseSeveralLabels, type Codec } from './format.js';
import { LabelField } from './json-labels.js';
import { readRecords } from './json-records.js';
import type { Shape } from './json-shape.js';
import { SpanField } from './json-spans.js';
import { jsonWriter, newJsonArray, newJsonLines } from './json-writer.js';
import { createLabelStudio, isLabelStudio, readLabelStudio } from './label-studio.js';
import { readNested, stringLines } from './nested.js';
import { readNlpJs } from './nlpjs.js';
import { isObject, parsePrinted, tryParse } from './printed.js';
import { newRasaJson, rasaBlocks } from './rasa-json.js';
import { readFields } from './records.js';
import { readSnipsJson } from './snips.js';

/** The file's object, if it is one and not a line for each. It may have trailing commas. */
function wholeObject(text: string): unknown {
  if (!text.trimStart().startsWith('{')) return undefined;
  return /\}[ ,]*[\r\n]+\{/.test(text) ? tryParse(text) : parsePrinted(text);
}

const read: Codec['read'] = async (path, context) => {
  const source = await context.open(path);
  const whole = wholeObject(source.text);
  const lines = () => stringLines(source.text);
  const blocks = rasaBlocks(whole);
  if (context.isPart && blocks && !/"text"/.test(source.text)) return { rows: [], blocks, detected: [] };
  const ofBot =
    isObject(whole) &&
    (readNlpJs(path, whole, lines, context.problems) ?? readSnipsJson(path, whole, lines, context.problems));
  if (ofBot) return ofBot;
  const inObject = !blocks && readNested(path, whole, lines, context);
  if (inObject) return inObject;
  const file = readRecords(source);
  const { records } = file;
  const inList = readNested(
    path,
    records.map(({ fields }) => fields),
    lines,
    context,
  );
  if (inList) return { ...inList, format: file.container };
  if (context.options.format === 'label-studio' || isLabelStudio(records)) return readLabelStudio(path, file, context);
  const { shape, ...reading } = readFields(path, records, context);
  const appender = jsonWriter(shape, file);
  if (file.container === 'json') return { ...reading, blocks, format: blocks ? 'rasa-json' : 'json', appender };
  const isDoccano = /^labels?$/.test(shape.spans?.key ?? '') || /"(Comments|start_offset)"/.test(records[0].json);
  return { ...reading, format: shape.answers || shape.tokens ? 'prodigy' : isDoccano ? 'doccano' : 'jsonl', appender };
};

/** The formats differ only in the shape that a new file gets. */
function codec(
  newFile: (records: string[], blocks: readonly Block[]) => Uint8Array,
  shapeFor: (rows: readonly Content[]) => Partial<Shape>,
): Codec {
  return {
    read,
    create(rows, blocks = []) {
      const file = { records: [], positional: false, withRecords: (records: string[]) => newFile(records, blocks) };
      return jsonWriter({ text: 'text', tags: new Map(), ...shapeFor(rows) }, file);
    },
  };
}

const hasSeveralLabels = (rows: readonly Content[]): boolean => rows.some(({ labels = [] }) => labels.length > 1);

export function plainShape(rows: readonly Content[]): Partial<Shape> {
  return {
    label: hasLabels(rows) ? new LabelField('label', hasSeveralLabels(rows) ? [] : undefined) : undefined,
    spans: hasSpans(rows) ? new SpanField('spans', {}) : undefined,
  };
}

export const json = codec(newJsonArray, plainShape);
export const jsonLines = codec(newJsonLines, plainShape);
export const labelStudio: Codec = { read, create: createLabelStudio };

const rasaShape = codec(newRasaJson, () => ({
  label: new LabelField('intent'),
  spans: new SpanField('entities', { entity: '', value: '' }),
}));
export const rasaJson: Codec = {
  read,
  create: (rows, blocks) => ({
    ...rasaShape.create!(rows, blocks),
    keepsBlocks: true,
    refuse: (row) => (row.labels ? refuseSeveralLabels(row) : undefined),
  }),
};

export const doccano = codec(newJsonLines, (rows) => ({
  label: hasLabels(rows) ? new LabelField(hasSpans(rows) ? 'cats' : 'label', []) : undefined,
  spans: hasSpans(rows) ? new SpanField(hasLabels(rows) ? 'entities' : 'label', []) : undefined,
}));

const optionsOf = (rows: readonly Content[]) =>
  Array.from(new Set(rows.flatMap(({ labels = [] }) => labels)), (id) => ({ id, text: id }));

export const prodigy = codec(newJsonLines, (rows) => ({
  answers: true,
  constants: hasLabels(rows) ? [['options', JSON.stringify(optionsOf(rows))]] : [],
  label: hasLabels(rows) ? new LabelField('accept', []) : undefined,
  ...(hasSpans(rows) && { tokens: 'tokens', spans: new SpanField('spans', { token_start: 0 }) }),
}));
