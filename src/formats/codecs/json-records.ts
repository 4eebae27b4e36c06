import { findNodeAtLocation, parseTree, printParseErrorCode, visit, type JSONPath } from 'jsonc-parser';
import { errorAt, listed } from '../../base/messages.js';
import type { Range } from '../../data/example.js';
import { assertCount } from '../../data/limits.js';
import type { Row } from '../../data/row.js';
import type { Source } from '../source.js';
import { isObject, parsePrinted, tryParse, type Fields } from './printed.js';

export interface JsonRecord {
  line: number;
  /** Its number in an array, where one line may hold many. */
  id?: string;
  fields: Fields;
  json: string;
}

export interface Records {
  container: 'jsonl' | 'json';
  records: JsonRecord[];
  /** The records are arrays, such as `[text, label]`, whose fields are named by position. */
  positional: boolean;
  /** The file plus records, each given as JSON. */
  withRecords: (records: string[]) => Uint8Array;
  /** The file with other values, each given as JSON, in the records of some rows. */
  withValues: <T>(changes: readonly [Row, T][], valuesOf: (change: T, record: JsonRecord) => Values) => Uint8Array;
}

type Values = [path: JSONPath, json: string][];

const MAX_DEPTH = 100;
const LENIENCE = { disallowComments: true, allowTrailingComma: true };
const STRING_OR_NAN = /"[^"\\]*(?:\\.[^"\\]*)*"|\bNaN\b/g;

/** Python writes NaN. What stands in for it here has the same length. */
const withoutNaN = (text: string): string =>
  text.includes('NaN') ? text.replace(STRING_OR_NAN, (found) => (found === 'NaN' ? '0.0' : found)) : text;

const isAnnotations = (value: unknown): value is Fields => isObject(value) && ('cats' in value || 'entities' in value);

function fieldsOf(path: string, line: number, value: unknown): Fields {
  if (isObject(value)) return value;
  // spaCy's `[text, {"cats": …, "entities": …}]` has its annotations one level down.
  const entriesOf = (field: unknown, i: number) =>
    isAnnotations(field) ? Object.entries(field) : [[i + 1, field] as const];
  if (Array.isArray(value))
    return Object.fromEntries<unknown>(value.flatMap<readonly [PropertyKey, unknown]>(entriesOf));
  throw errorAt(path, line, 'expected an object such as {"text": "…", "label": "…"}');
}

/** Every other character of the record stays. A field that it lacks is put first in its object. */
function withValue(record: string, [path, json]: Values[number]): string {
  const tree = parseTree(withoutNaN(record), [], LENIENCE)!;
  const node = findNodeAtLocation(tree, path);
  if (node) return record.slice(0, node.offset) + json + record.slice(node.offset + node.length);
  const { offset, children } = findNodeAtLocation(tree, path.slice(0, -1)) ?? tree;
  const field = `${JSON.stringify(path.at(-1))}: ${json}${children?.length ? ', ' : ''}`;
  return record.slice(0, offset + 1) + field + record.slice(offset + 1);
}

function valueWriter(source: Source, records: JsonRecord[], startsOf: () => number[]): Records['withValues'] {
  return (changes, valuesOf) => {
    const starts = startsOf();
    const positions = new Map(records.map(({ id, line }, i) => [id ?? line, i]));
    return source.spliced(
      changes.map(([{ id, line }, change]) => {
        const i = positions.get(id ?? line)!;
        const { json } = records[i];
        const text = valuesOf(change, records[i]).reduce(withValue, json);
        return { start: starts[i], end: starts[i] + json.length, text };
      }),
    );
  };
}

function readLines(source: Source): Records {
  const records: JsonRecord[] = [];
  source.rowLines().forEach((json, i) => {
    if (!json.trim()) return;
    const value = parsePrinted(json);
    if (value === undefined)
      throw errorAt(source.path, i + 1, 'this line is not valid JSON; each must be one whole object');
    records.push({ line: i + 1, fields: fieldsOf(source.path, i + 1, value), json });
  });
  const positional = records[0]?.json.trimStart().startsWith('[') ?? false;
  const withValues = valueWriter(source, records, () => {
    const starts = source.lineStarts();
    return records.map(({ line }) => starts[line - 1]);
  });
  return { container: 'jsonl', records, positional, withValues, withRecords: (added) => source.withLines(added) };
}

interface List {
  name: string;
  items: { line: number; start: number; end: number }[];
}

/** The outermost arrays of objects or arrays, with the place of each item. */
function findLists({ path, text }: Source): List[] {
  const lists: List[] = [];
  let depth = 0;
  let listDepth: number | undefined;
  const begin = (isArray: boolean) => (start: number, _: number, line: number, __: number, keys: () => JSONPath) => {
    if (++depth > MAX_DEPTH) throw errorAt(path, line + 1, `the JSON is nested more than ${MAX_DEPTH} deep`);
    if (listDepth === undefined && isArray) {
      listDepth = depth;
      lists.push({ name: keys().join('.'), items: [] });
    } else if (listDepth === depth - 1) {
      assertCount(path, lists[lists.length - 1].items.push({ line: line + 1, start, end: start }), 'rows');
    }
  };
  const end = (offset: number): void => {
    if (listDepth === depth) listDepth = undefined;
    else if (listDepth === depth - 1) lists[lists.length - 1].items.at(-1)!.end = offset + 1;
    depth--;
  };
  visit(
    withoutNaN(text),
    {
      onObjectBegin: begin(false),
      onArrayBegin: begin(true),
      onObjectEnd: end,
      onArrayEnd: end,
      onError(code, _, __, line, column) {
        const fault = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase();
        throw errorAt(path, line + 1, `this is not valid JSON: ${fault} at column ${column + 1}`);
      },
    },
    LENIENCE,
  );
  return lists.filter(({ items }) => items.length > 0);
}

function findList(source: Source): List {
  const { path } = source;
  const lists = findLists(source);
  const usual = lists.filter(({ name }) => /(^|\.)(\w+_)?(data|examples|rows|records|items|utterances)$/.test(name));
  const [list] = [lists, usual].find(({ length }) => length === 1) ?? [];
  if (!list) {
    const found = lists.length > 0 ? `the lists ${listed(lists.map(({ name }) => name))}` : 'none';
    throw errorAt(path, 1, `expected one list of objects such as {"text": "…", "label": "…"}, and found ${found}`);
  }
  return list;
}

/** What to cut so that the array loses the items at these positions, each with one comma. */
export function itemRanges(source: Source, positions: ReadonlySet<number>): Range[] {
  const { items } = findList(source);
  const firstKept = items.findIndex((_, i) => !positions.has(i));
  return [...positions].map((i) =>
    i < firstKept ? { start: items[i].start, end: items[i + 1].start } : { start: items[i - 1].end, end: items[i].end },
  );
}

function readArray(source: Source): Records {
  const { path, text, lineEnd } = source;
  const list = findList(source);
  const records = list.items.map(({ line, start, end }, i) => {
    const json = text.slice(start, end);
    return { line, id: String(i + 1), fields: fieldsOf(path, line, parsePrinted(json)), json };
  });
  const last = list.items[list.items.length - 1];
  const before = text.slice(0, last.start);
  const gap = before.slice(before.trimEnd().length).replace(/^[^]*[\r\n]/, lineEnd);
  return {
    container: 'json',
    records,
    positional: text[last.start] === '[',
    withValues: valueWriter(source, records, () => list.items.map(({ start }) => start)),
    withRecords: (added) =>
      source.withInsertions([{ at: last.end, text: added.map((json) => `,${gap}${json}`).join('') }]),
  };
}

/** The records of a JSON or JSON Lines file. Each is often given the other's extension, so the content decides. */
export function readRecords(source: Source): Records {
  const text = source.text.trim();
  if (!text) throw errorAt(source.path, undefined, 'the file is empty');
  const [first, second] = text.split(/[\r\n]+/, 2);
  const value = tryParse(first);
  const wrapsRecords = (): boolean => Array.isArray(value) || !/\.(jsonl|ndjson)$/i.test(source.path);
  const lines = second === undefined ? !wrapsRecords() : value !== undefined || /^\s*\{.*\}[\s,]*$/.test(first);
  return lines ? readLines(source) : readArray(source);
}
