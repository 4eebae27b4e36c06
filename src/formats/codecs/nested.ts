// Examples nested under their class, as bot platforms and tutorials save them.
import { visit } from 'jsonc-parser';
import { assertCount } from '../../data/limits.js';
import { nameKey, SPLIT_NAME, unclearColumn, usualColumns } from './column-names.js';
import type { ReadContext, ReadOptions, Parsed } from './format.js';
import { asList, isObject, scalarText, type Fields } from './printed.js';
import { readFields } from './records.js';

/** The keys that platforms use, the likeliest first, as `nameKey` spells them. */
const KEYS = {
  /** Of a class. */
  name: 'intent tag label intentname displayname name category class topic title id',
  examples:
    'patterns examples utterances sampleutterances samples trainingphrases phrases usersays expressions questions queries inputs texts sentences text',
  /** Of an example that is an object. */
  text: 'text utterance example phrase sentence value',
  /** An example in pieces, some of which are entities, as in Dialogflow. */
  pieces: 'parts data',
  type: 'slotname alias entitytype entity meta',
};
const MOST_DEPTH = 4;

function keysIn(fields: Fields, part: keyof typeof KEYS): string[] {
  const keys = Object.keys(fields);
  return KEYS[part].split(' ').flatMap((name) => keys.filter((key) => nameKey(key) === name));
}

const valueIn = (fields: Fields, part: keyof typeof KEYS): unknown => fields[keysIn(fields, part)[0]];

/** An example as a flat record. One with a label of its own is not nested under it. */
function flatten(example: unknown): Fields | undefined {
  if (typeof example === 'string') return { text: example };
  if (!isObject(example) || usualColumns('label', Object.keys(example), 2).length > 0) return undefined;
  const pieces = asList(valueIn(example, 'pieces')).filter(isObject);
  let text = pieces.length > 0 ? '' : valueIn(example, 'text');
  if (typeof text !== 'string') return undefined;
  // Watson gives each mention a location.
  const spans = asList(example.mentions ?? example.entities)
    .filter(isObject)
    .map((span) =>
      span.location ? { ...span, start: asList(span.location)[0], end: asList(span.location)[1] } : span,
    );
  let start = 0;
  for (const piece of pieces) {
    const words = scalarText(piece.text);
    const end = start + [...words].length;
    const label = valueIn(piece, 'type');
    if (label && label !== '@sys.ignore') spans.push({ start, end, label, text: words });
    text = scalarText(text) + words;
    start = end;
  }
  return { text, spans };
}

/** The records of a list of classes, or of an object with a key for each. */
function recordsOf(path: string, classes: unknown, { textColumn, labelColumn }: ReadOptions): Fields[] | undefined {
  const entries = isObject(classes) ? Object.entries(classes) : asList(classes).map((group) => ['', group] as const);
  const groups: { label: string; examples: unknown[]; key?: string }[] = [];
  for (const [name, group] of entries) {
    if (name && Array.isArray(group)) groups.push({ label: name, examples: group });
    else if (!isObject(group) || typeof group.text === 'string') return undefined;
    else {
      const lists = (textColumn ? [textColumn] : keysIn(group, 'examples')).filter(
        (key) => asList(group[key]).length > 0,
      );
      if (lists.length > 1) throw unclearColumn(path, 1, 'text', lists);
      const label = name || scalarText(labelColumn ? group[labelColumn] : valueIn(group, 'name'));
      groups.push({ label, examples: asList(group[lists[0]]), key: lists[0] });
    }
  }
  const used = groups.filter(({ examples }) => examples.length > 0);
  const labels = used.map(({ label }) => label);
  if (
    used.length < (isObject(classes) ? 2 : 1) ||
    labels.includes('') ||
    labels.every((label) => SPLIT_NAME.test(label))
  )
    return undefined;
  // These keys also hold the tokens or the sentences of one text.
  const isSpaced = used.some(({ examples }) => examples.some((example) => /\s/.test(scalarText(example))));
  if (/^(text|sentences)$/.test(used[0].key ?? '') && (!isSpaced || new Set(labels).size < labels.length))
    return undefined;
  if (used[0].key === undefined && labels.some((label) => /^(tokens|words|texts?|labels)$/.test(label)))
    return undefined;
  const records: Fields[] = [];
  for (const { label, examples } of used) {
    for (const example of examples) {
      const fields = flatten(example);
      if (!fields) return undefined;
      assertCount(path, records.push({ ...fields, label }), 'rows');
    }
  }
  return records;
}

/** `{"text": […], "label": […]}`, and the same with numbered objects, as pandas writes by default. */
function byColumns(path: string, value: Fields): Fields[] | undefined {
  const keys = Object.keys(value);
  const columns = keys.map((key) => (isObject(value[key]) ? Object.values(value[key]) : asList(value[key])));
  const [{ length }] = columns.length > 0 ? columns : [[]];
  const isNamed = usualColumns('text', keys, 2).length > 0 && usualColumns('label', keys).length > 0;
  const isFlat =
    columns.some((column) => typeof column[0] === 'string') && columns.every((column) => column.length === length);
  if (!isNamed || !isFlat) return undefined;
  assertCount(path, length, 'rows');
  return columns[0].map((_, i) => Object.fromEntries(keys.map((key, k) => [key, columns[k][i]])));
}

/** `isAll` says that nothing else in the document could hold its rows. Only then may any key be a class. */
function search(path: string, value: unknown, options: ReadOptions, isAll = true, depth = 0): Fields[] | undefined {
  const inner = (isObject(value) && depth < MOST_DEPTH ? Object.entries(value) : []).filter(
    ([, each]) => typeof each === 'object',
  );
  const intents = inner.find(([key]) => nameKey(key) === 'intents');
  let found = intents && recordsOf(path, intents[1], options);
  if (isAll || Array.isArray(value)) found ??= recordsOf(path, value, options);
  for (const [, each] of inner) found ??= search(path, each, options, isAll && inner.length === 1, depth + 1);
  return found;
}

/** The first line of each string in a JSON text. */
export function stringLines(json: string): Map<unknown, number> {
  const lines = new Map<unknown, number>();
  visit(json, {
    onLiteralValue: (value: unknown, _, __, line) => void (lines.has(value) || lines.set(value, line + 1)),
  });
  return lines;
}

/** Undefined if the document is not nested. Such a file is only read. */
export function readNested(
  path: string,
  document: unknown,
  lines: () => Map<unknown, number>,
  context: ReadContext,
): Parsed | undefined {
  const columns = isObject(document) ? byColumns(path, document) : undefined;
  const found = columns ?? search(path, document, context.options);
  if (!found) return undefined;
  const lineOf = lines();
  const records = found.map((fields, i) => ({
    line: lineOf.get(fields.text) ?? 1,
    id: String(i + 1),
    fields,
    json: '',
  }));
  if (columns) return readFields(path, records, context);
  const { task, textsOnly } = context.options;
  const { rows } = readFields(path, records, { ...context, options: { task, textsOnly } });
  return { rows, detected: ['Examples are nested under their class.'], listsLabels: true };
}
