import { errorAt } from '../../base/messages.js';
import { joinColumns } from '../../data/row.js';
import {
  chosenColumn,
  chosenColumns,
  isRemark,
  namedColumn,
  nameKey,
  partsOf,
  unclearColumn,
  usualColumns,
  type Role,
} from './column-names.js';
import { findColumns, sampleOf, textColumnsIn } from './columns.js';
import type { ReadOptions } from './format.js';
import { LabelField, type Labels, type Written } from './json-labels.js';
import type { JsonRecord } from './json-records.js';
import { holdsSpans, SpanField } from './json-spans.js';
import { MarkFields, markKeys, markList, markListLength, NamesBesideNumbers, twinKeys } from './label-columns.js';
import { asList, isObject, scalarText, type Fields } from './printed.js';
import type { Recoding } from './recodings.js';
import { SYNTAX_NAME, TagColumn, tagStyle, type TagNames } from './tags.js';

/** Which fields of a file's records hold what. */
export interface Shape {
  text?: string;
  /** Where several fields are one text: all of them, of which `text` is the first. */
  joined?: string[];
  /** A list of strings, which `tags` go with. */
  words?: string;
  tags: Map<string, TagColumn>;
  label?: Labels;
  spans?: SpanField;
  /** Prodigy's list of token objects. */
  tokens?: string;
  /** Records carry Prodigy's `answer`. */
  answers?: boolean;
  /** What every new record gets, so that its tool can show it. */
  constants?: Written;
  recodings?: Recoding[];
}

/** A file's records, and where to say that something is unclear. */
interface Survey {
  path: string;
  line: number;
  all: Fields[];
  keys: string[];
  some: (key: string, test: (value: unknown) => boolean) => boolean;
}

const WORD_KEYS = ['tokens', 'words', 'token', 'tokenizedtext', 'text', 'sentence'];

const isStrings = (value: unknown): boolean =>
  asList(value).length > 0 && asList(value).every((item) => typeof item === 'string');

/** `tags_skill` with bare B and I tags holds mentions of type `skill`. */
function typeOfKey(key: string): string | undefined {
  return key.replace(/(^|[_-])(ner|bio|iob|tags?|labels?)(?=$|[_-])/gi, '').replace(/^[_-]/, '') || undefined;
}

/** The one field among these that is no model's output. If all are, the user must say so. */
function onlyOne({ path, line, keys }: Survey, role: Role, found: string[]): string | undefined {
  const own = found.filter((key) => !isRemark(key));
  if (own.length === 1 || found.length === 0) return own[0];
  throw unclearColumn(path, line, role, own.length > 1 ? own : keys);
}

function findTags(survey: Survey, words: string, chosen?: string, names?: TagNames): Shape['tags'] {
  const sample = sampleOf(survey.all).filter((fields) => isStrings(fields[words]));
  const lists = survey.keys.flatMap((key) => {
    const tags = sample.flatMap((fields) => asList(fields[key]).map(scalarText));
    const style = tagStyle(tags);
    const fits = sample.every((fields) => asList(fields[key]).length === asList(fields[words]).length);
    const isNamed = fits && (key === chosen || /tag|ner|label/i.test(key)) && tags.some(Boolean);
    const isTags = style === 'prefixed' || (style === 'plain' && fits) || isNamed;
    return isTags && key !== words && (key === chosen || !SYNTAX_NAME.test(nameKey(key))) ? { key, tags, style } : [];
  });
  const own = lists.filter(({ key }) => (lists.some((list) => list.key === chosen) ? key === chosen : !isRemark(key)));
  const spelt = own.some(({ style }) => style === 'prefixed') ? own.filter(({ style }) => style === 'prefixed') : own;
  // Lists of different types are layers. Lists that share a type are rivals.
  const types = spelt.flatMap(({ tags }) => [...new Set(tags.map((tag) => tag.slice(2)).filter(Boolean))]);
  const areLayers = spelt.every(({ style }) => style === 'prefixed') && new Set(types).size === types.length;
  if (spelt.length > 1 ? !areLayers : spelt.length === 0 && lists.length > 0)
    throw unclearColumn(
      survey.path,
      survey.line,
      'label',
      lists.map(({ key }) => key),
    );
  return new Map(spelt.map(({ key, tags }) => [key, new TagColumn({ untyped: typeOfKey(key), tags, names })]));
}

function labelsIn({ all }: Survey, keys: string[], label: string, isChosen: boolean): Labels {
  const length = markListLength(all, label);
  if (length) return markList(label, length);
  const twins = isChosen ? undefined : twinKeys(all, keys, label);
  return twins ? new NamesBesideNumbers(new LabelField(twins.names), twins.numbers) : new LabelField(label);
}

/** Prodigy shows a choice task only with its options. */
function prodigyFields({ all }: Survey): Written {
  const options = new Map(
    all.flatMap((fields) => asList(fields.options).filter(isObject)).map((each) => [each.id, each]),
  );
  const { config, _view_id } = all[0];
  const fields = Object.entries({ options: options.size > 0 ? [...options.values()] : undefined, config, _view_id });
  return fields.flatMap(([key, value]) => (value === undefined ? [] : [[key, JSON.stringify(value)]]));
}

function surveyOf(path: string, records: readonly JsonRecord[]): Survey {
  const all = records.map(({ fields }) => fields);
  const keys = new Set<string>();
  for (const fields of all) for (const key in fields) if (keys.size < 2000) keys.add(key);
  const some: Survey['some'] = (key, test) => all.some((fields) => test(fields[key]));
  return { path, line: records[0].line, all, keys: [...keys], some };
}

/** The fields that the user or a model names, or else a title and its body if the rows have no offsets. */
function joinedKeys({ path, keys, all, some }: Survey, options: ReadOptions): string[] | undefined {
  if (options.textColumn !== undefined) {
    const chosen = chosenColumns(path, 'text', options.textColumn, keys);
    return chosen.length > 1 ? chosen.map((column) => keys[column]) : undefined;
  }
  if (!options.textsOnly && keys.some((key) => some(key, holdsSpans))) return undefined;
  const cells = sampleOf(all).map((fields) => keys.map((key) => scalarText(fields[key])));
  const found = textColumnsIn(keys, cells, options)?.map((column) => keys[column]);
  return found?.some((key) => some(key, (value) => typeof value === 'object' && value !== null)) ? undefined : found;
}

export const textKeysOf = ({ text, joined }: Shape): string[] => joined ?? (text === undefined ? [] : [text]);

export function textOf(path: string, { fields, line }: JsonRecord, shape: Shape): string {
  const values = textKeysOf(shape).map((key) => fields[key]);
  if (values.some((value) => value && typeof value === 'object'))
    throw errorAt(path, line, 'the text must be a string; see --text-column');
  return joinColumns(values.map(scalarText));
}

export function findShape(
  path: string,
  records: readonly JsonRecord[],
  options: ReadOptions,
  tagNames?: TagNames,
): Shape {
  const survey = surveyOf(path, records);
  const { keys, line, all, some } = survey;
  const chosen = (role: Role, choice?: string): string | undefined =>
    choice === undefined ? undefined : keys[chosenColumn(path, role, choice, keys)];
  const byContent = (among: string[], given: ReadOptions) => {
    const cells = sampleOf(all).map((fields) => among.map((key) => scalarText(fields[key])));
    return findColumns({ path, line }, among, cells, given);
  };
  const parts = options.labelColumn ? partsOf(options.labelColumn, keys) : [];
  const chosenMarks = parts.length > 1 ? parts.map((part) => chosen('label', part)!) : undefined;
  const chosenLabel = chosenMarks ? undefined : chosen('label', options.labelColumn);
  const joined = joinedKeys(survey, options);
  const chosenText = joined?.[0] ?? chosen('text', options.textColumn);

  const wordKeys = [chosenText ?? [], WORD_KEYS.flatMap((name) => keys[namedColumn(name, keys) ?? -1] ?? [])].flat();
  const words = wordKeys.find((key) => some(key, isStrings));
  const tags =
    words && !options.textsOnly ? findTags(survey, words, chosenLabel, tagNames) : new Map<string, TagColumn>();
  const spanKeys = keys.filter((key) => key !== 'tokens' && some(key, holdsSpans));
  if (joined && (spanKeys.length > 0 || words) && options.textColumn && !options.textsOnly)
    throw errorAt(path, line, 'entities are marked in one field; give --text-column that one alone');
  const rest = keys.filter(
    (key) => key !== words && !joined?.includes(key, 1) && !spanKeys.includes(key) && !tags.has(key),
  );
  const strings = rest.filter((key) => key !== chosenLabel && some(key, (value) => typeof value === 'string'));

  let text = chosenText === words ? undefined : chosenText;
  if (words && !chosenText) text = strings[usualColumns('text', strings, 2)[0]];
  else if (!chosenText) {
    const unnamed = strings.filter((key) => usualColumns('label', [key], 2).length === 0);
    if (unnamed.length === 0) throw unclearColumn(path, line, 'text', keys);
    text = unnamed[byContent(unnamed, { textsOnly: true }).text.at(-1)!];
  }
  if (options.textsOnly) return { text, joined, words: text === undefined ? words : undefined, tags };

  let spans =
    tags.size > 0 ? undefined : (spanKeys.find((key) => key === chosenLabel) ?? onlyOne(survey, 'label', spanKeys));
  const hasEntities = spans !== undefined || tags.size > 0;
  const answers = some('answer', (value) => ['accept', 'reject', 'ignore'].includes(value as string));
  const others = rest.filter((key) => key !== text);
  const marks = chosenMarks ?? (chosenLabel || answers || hasEntities ? [] : markKeys(all, others));
  let label =
    marks.at(0) ?? others.find((key) => key === chosenLabel) ?? others.find((key) => answers && key === 'accept');
  // Beside entities, a field such as "type" or "topic" is a remark on the row, not its class.
  label ??= onlyOne(
    survey,
    'label',
    usualColumns('label', others, hasEntities ? 2 : 3).map((i) => others[i]),
  );
  if (label === undefined && !hasEntities) {
    spans = ['spans', 'entities'].find((key) => some(key, Array.isArray));
    const scalars = rest.filter((key) => some(key, (value) => scalarText(value) !== ''));
    if (!spans && (text === undefined || scalars.length < 2 || !scalars.includes(text)))
      throw unclearColumn(path, line, 'label', keys);
    if (!spans) label = scalars[byContent(scalars, { textColumn: text }).label];
  }
  const field =
    label === undefined || marks.length > 0 ? undefined : labelsIn(survey, others, label, label === chosenLabel);
  return {
    text,
    joined,
    words: text === undefined || hasEntities ? words : undefined,
    tags,
    label: marks.length > 0 ? new MarkFields(marks) : field,
    spans: spans === undefined ? undefined : new SpanField(spans),
    tokens: some('tokens', (value) => isObject(asList(value)[0])) ? 'tokens' : undefined,
    answers,
    constants: answers ? prodigyFields(survey) : undefined,
  };
}
