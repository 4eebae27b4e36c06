import {
  parquetMetadata,
  parquetReadObjects,
  parquetSchema,
  type FileMetaData,
  type KeyValue,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { InputError } from '../../base/errors.js';
import { errorAt } from '../../base/messages.js';
import type { Row } from '../../data/row.js';
import type { Source } from '../source.js';
import type { Codec, Writer } from './format.js';
import type { Shape } from './json-shape.js';
import { recordWriter } from './json-writer.js';
import { plainShape } from './json.js';
import { assertTextSize, assertWithinLimits, DECOMPRESSORS } from './parquet-limits.js';
import { asList, isObject, scalarText, tryParse, type Fields } from './printed.js';
import type { ClassNames } from './recodings.js';
import { readFields } from './records.js';

/** Times stay the numbers that they are stored as, since a Date would round them. */
const PARSERS = Object.fromEntries(
  ['timestampFromMilliseconds', 'timestampFromMicroseconds', 'timestampFromNanoseconds', 'dateFromDays'].map((name) => [
    name,
    (value: unknown) => value,
  ]),
);
const REWRITABLE = ['STRING', 'LIST', 'INTEGER', 'TIMESTAMP', 'DATE', 'NULL'];

/** The names of each `ClassLabel`, or list of them, among the features that `datasets` stores. */
function classNamesOf({ key_value_metadata: entries }: FileMetaData): ClassNames {
  const inside = (value: unknown, key: string): unknown => (isObject(value) ? value[key] : undefined);
  const features = inside(
    inside(tryParse(entries?.find(({ key }) => key === 'huggingface')?.value ?? ''), 'info'),
    'features',
  );
  return new Map(
    Object.entries(isObject(features) ? features : {}).flatMap(([key, feature]) => {
      const names = asList(inside(inside(feature, 'feature') ?? asList(feature)[0] ?? feature, 'names')).map(
        scalarText,
      );
      return names.length > 0 ? [[key, names]] : [];
    }),
  );
}

/** As JSON would have it. */
function plain(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Uint8Array || value === undefined || Number.isNaN(value)) return null;
  if (Array.isArray(value)) return value.map(plain);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)])) : value;
}

/** A JSON value in the types of its column. */
function typed(value: unknown, { element, children }: SchemaTree): unknown {
  if (value === null || value === undefined) return null;
  if (element.converted_type === 'LIST')
    return asList(value).map((item) => typed(item, children[0].children[0] ?? children[0]));
  if (isObject(value))
    return Object.fromEntries(children.map((child) => [child.element.name, typed(value[child.element.name], child)]));
  if (element.type === 'BYTE_ARRAY') return typeof value === 'string' ? value : JSON.stringify(value);
  if (value === '') return null;
  return element.type === 'INT64' ? BigInt(value as number) : value;
}

function parquetWriter(
  shape: Shape,
  given: SchemaElement[],
  own: readonly Fields[] = [],
  kvMetadata?: KeyValue[],
): Writer {
  // New rows leave other columns empty.
  const schema = given.map((element, i): SchemaElement =>
    i > 0 && element.repetition_type === 'REQUIRED' ? { ...element, repetition_type: 'OPTIONAL' } : element,
  );
  const write = (added: Map<string, string>[], changes: [Row, Map<string, string>][] = []) => {
    const columnData = parquetSchema({ schema }).children.map((column) => {
      const { name } = column.element;
      const valueIn = (fields: Map<string, string>) => typed(JSON.parse(fields.get(name) ?? 'null'), column);
      const data = [...own.map((row) => row[name]), ...added.map(valueIn)];
      for (const [{ line }, fields] of changes) if (fields.has(name)) data[line - 1] = valueIn(fields);
      return { name, data };
    });
    // The writer has a copy of its own of the schema's type.
    return new Uint8Array(
      parquetWriteBuffer({ columnData, schema, kvMetadata } as Parameters<typeof parquetWriteBuffer>[0]),
    );
  };
  const writer = recordWriter(shape, write, (changes) => write([], changes));
  const without: Writer['without'] = (rows) => {
    const lines = new Set(Array.from(rows, ({ line }) => line));
    return parquetWriter(
      shape,
      given,
      own.filter((_, i) => !lines.has(i + 1)),
      kvMetadata,
    );
  };
  return { ...writer, without };
}

async function unpack({ path, bytes }: Source): Promise<{ metadata: FileMetaData; own: Fields[] }> {
  const file = new Uint8Array(bytes).buffer;
  try {
    const metadata = parquetMetadata(file);
    assertWithinLimits(path, file, metadata);
    const own = await parquetReadObjects({ file, metadata, compressors: DECOMPRESSORS, utf8: false, parsers: PARSERS });
    assertTextSize(path, own);
    return { metadata, own };
  } catch (error) {
    if (error instanceof InputError) throw error;
    const isPointer = Buffer.from(bytes.subarray(0, 40)).includes('git-lfs');
    throw errorAt(
      path,
      undefined,
      isPointer
        ? 'this is only a Git LFS pointer; fetch the file with git lfs pull'
        : 'this is not a readable Parquet file; it may be damaged or cut short',
    );
  }
}

const text = (name: string): SchemaElement => ({
  name,
  type: 'BYTE_ARRAY',
  converted_type: 'UTF8',
  repetition_type: 'OPTIONAL',
});
const list = (name: string, ...element: SchemaElement[]): SchemaElement[] => [
  { name, converted_type: 'LIST', repetition_type: 'OPTIONAL', num_children: 1 },
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  ...element,
];
const SPAN: SchemaElement[] = [
  { name: 'element', repetition_type: 'OPTIONAL', num_children: 7 },
  ...['start', 'end'].map((name): SchemaElement => ({ name, type: 'INT32', repetition_type: 'OPTIONAL' })),
  ...['label', 'text', 'value', 'role', 'group'].map(text),
];

export const parquet: Codec = {
  async read(path, context) {
    const { metadata, own } = await unpack(await context.open(path));
    if (own.length === 0) throw errorAt(path, undefined, 'the file has no rows');
    const records = own.map((row, i) => ({ line: i + 1, fields: plain(row) as Fields, json: '' }));
    const { shape, ...reading } = readFields(path, records, context, classNamesOf(metadata));
    const { schema, key_value_metadata } = metadata;
    const canRewrite = schema.every(
      ({ type, logical_type, converted_type }) =>
        type !== 'INT96' && converted_type !== 'DECIMAL' && REWRITABLE.includes(logical_type?.type ?? 'STRING'),
    );
    return { ...reading, appender: canRewrite ? parquetWriter(shape, schema, own, key_value_metadata) : undefined };
  },
  create(rows) {
    const shape = { text: 'text', tags: new Map(), ...plainShape(rows) };
    const several = rows.some(({ labels = [] }) => labels.length > 1);
    const columns = [
      [text('text')],
      ...(shape.label ? [several ? list('label', text('element')) : [text('label')]] : []),
      ...(shape.spans ? [list('spans', ...SPAN)] : []),
    ];
    return parquetWriter(shape, [{ name: 'root', num_children: columns.length }, ...columns.flat()]);
  },
};
