import { listed } from '../printable.js';
import { errorAt } from '../problems.js';
import { chosenColumn, nameKey, namedColumn, unclearColumn, usualColumns } from './column-names.js';
import { findColumns } from './columns.js';
import type { ReadOptions } from './format.js';
import { LabelField, type Labels } from './json-labels.js';
import type { JsonRecord } from './json-records.js';
import { SpanField, holdsSpans } from './json-spans.js';
import { MarkFields, markKeys, markList, markListLength, NamesBesideNumbers, twinKeys } from './label-columns.js';
import { asList, isObject, scalarText, type Fields } from './printed.js';
import { TagColumn, isTag } from './tags.js';

/** Which fields of a file's records hold what. */
export interface Shape {
  text?: string;
  /** A list of strings, which `tags` go with. */
  words?: string;
  tags: Map<string, TagColumn>;
  label?: Labels;
  spans?: SpanField;
  /** Prodigy's list of token objects. */
  tokens?: string;
  /** Records carry Prodigy's `answer`. */
  answers?: boolean;
}

const WORD_KEYS = ['tokens', 'words', 'token', 'tokenizedtext', 'text', 'sentence'];
const SYNTAX_KEYS = /^(u?pos|xpos|chunk|dep|lemma)/;

const isStrings = (value: unknown): boolean =>
  asList(value).length > 0 && asList(value).every((item) => typeof item === 'string');

/** `tags_skill` with bare B and I tags holds mentions of type `skill`. */
function typeOfKey(key: string): string | undefined {
  return key.replace(/(^|[_-])(ner|bio|iob|tags?|labels?)(?=$|[_-])/gi, '').replace(/^[_-]/, '') || undefined;
}

function findTags(path: string, records: readonly JsonRecord[], keys: string[], words: string): string[] {
  const parallel = keys.filter((key) => key !== words && !SYNTAX_KEYS.test(nameKey(key)));
  const values = (key: string): unknown[] => records.slice(0, 1000).flatMap(({ fields }) => asList(fields[key]));
  const tags = parallel.filter((key) => {
    const all = values(key);
    return all.filter((tag) => typeof tag === 'string' && isTag(tag)).length > all.length / 2;
  });
  if (tags.length > 0) return tags;
  const { fields, line } = records[0];
  const named = parallel.find(
    (key) => /tag|ner|labels/i.test(key) && asList(fields[key]).length === asList(fields[words]).length,
  );
  if (named && typeof asList(fields[named])[0] === 'number') {
    throw errorAt(
      path,
      line,
      `the tags in ${listed([named])} are numbers, whose names the file lacks; export them as O, B-PER and so on`,
    );
  }
  return named ? [named] : [];
}

function labelsIn(sample: readonly Fields[], keys: string[], label: string, isChosen: boolean): Labels {
  const length = markListLength(sample, label);
  if (length) return markList(label, length);
  const twins = isChosen ? undefined : twinKeys(sample, keys, label);
  return twins ? new NamesBesideNumbers(new LabelField(twins.names), twins.numbers) : new LabelField(label);
}

export function findShape(path: string, records: readonly JsonRecord[], options: ReadOptions): Shape {
  const keySet = new Set<string>();
  for (const { fields } of records) for (const key in fields) if (keySet.size < 200) keySet.add(key);
  const keys = [...keySet];
  const { line } = records[0];
  const some = (key: string, test: (value: unknown) => boolean): boolean =>
    records.some(({ fields }) => test(fields[key]));
  const chosen = (role: 'text' | 'label', choice?: string): string | undefined =>
    choice === undefined ? undefined : keys[chosenColumn(path, role, choice, keys)];
  const usual = (role: 'text' | 'label', among: string[]): string | undefined => {
    // Beside entities, a field such as "type" or "topic" is a remark on the row, not its class.
    const hasEntities = role === 'label' && (spans !== undefined || tagKeys.length > 0);
    const found = usualColumns(role, among, undefined, hasEntities ? 2 : Infinity).map((i) => among[i]);
    if (found.length > 1) throw unclearColumn(path, line, role, found);
    return found[0];
  };
  const chosenText = chosen('text', options.textColumn);
  const parts = options.labelColumn && !keys.includes(options.labelColumn) ? options.labelColumn.split(',') : [];
  const chosenMarks = parts.length > 1 ? parts.map((part) => chosen('label', part.trim())!) : undefined;
  const chosenLabel = chosenMarks ? undefined : chosen('label', options.labelColumn);
  const all = records.map(({ fields }) => fields);

  const wordKeys = chosenText ? [chosenText] : WORD_KEYS.flatMap((name) => keys[namedColumn(name, keys) ?? -1] ?? []);
  let words = wordKeys.find((key) => some(key, isStrings));
  let tagKeys = words ? findTags(path, records, keys, words) : [];
  if (chosenLabel && tagKeys.includes(chosenLabel)) tagKeys = [chosenLabel];
  const spanKeys = tagKeys.length > 0 ? [] : keys.filter((key) => key !== 'tokens' && some(key, holdsSpans));
  let spans = spanKeys.find((key) => key === chosenLabel) ?? spanKeys.at(0);

  const rest = keys.filter(
    (key) => key !== words && key !== spans && !spanKeys.includes(key) && !tagKeys.includes(key),
  );
  const strings = rest.filter((key) => key !== chosenLabel && some(key, (value) => typeof value === 'string'));
  let text = chosenText === words && words ? undefined : (chosenText ?? usual('text', strings));
  if (text && tagKeys.length === 0) words = undefined;
  if (options.textsOnly && (text || words || strings.length === 1))
    return { text: text ?? strings[0], words, tags: new Map() };
  const answers =
    keys.includes('answer') && some('answer', (value) => ['accept', 'reject', 'ignore'].includes(value as string));
  let label = chosenLabel && rest.includes(chosenLabel) ? chosenLabel : undefined;
  const candidates = rest.filter((key) => key !== text);
  const marks = chosenMarks ?? (chosenLabel || answers ? [] : markKeys(all, candidates));
  label ??= marks[0];
  label ??= answers && keys.includes('accept') ? 'accept' : usual('label', candidates);

  if (!label && tagKeys.length === 0) spans ??= ['spans', 'entities'].find((key) => some(key, Array.isArray));
  if ((!text && !words) || (!label && !spans && tagKeys.length === 0)) {
    const scalars = rest.filter((key) => some(key, (value) => value !== undefined && typeof value !== 'object'));
    const step = Math.ceil(records.length / 500);
    const cells = records
      .filter((_, i) => i % step < 2)
      .map(({ fields }) => scalars.map((key) => scalarText(fields[key])));
    if ((spans ?? label) && strings.length === 1 && strings[0] !== label) text = strings[0];
    else if (scalars.length < 2 || spans) throw unclearColumn(path, line, text || words ? 'label' : 'text', keys);
    else {
      const columns = findColumns({ path, line }, scalars, cells, {
        textColumn: text,
        labelColumn: scalars.find((key) => key === label),
      });
      text = scalars[columns.text];
      label = label ?? scalars[columns.label];
    }
  }
  return {
    text,
    words,
    tags: new Map(tagKeys.map((key) => [key, new TagColumn(typeOfKey(key))])),
    label:
      marks.length > 0
        ? new MarkFields(marks)
        : label === undefined
          ? undefined
          : labelsIn(all, candidates, label, chosenLabel !== undefined),
    spans: spans === undefined ? undefined : new SpanField(spans),
    tokens: some('tokens', (value) => isObject(asList(value)[0])) ? 'tokens' : undefined,
    answers,
  };
}
