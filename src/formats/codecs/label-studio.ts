import { hashOf } from '../../base/hash.js';
import { errorAt, quoted } from '../../base/messages.js';
import type { Content } from '../../data/row.js';
import { chosenColumn, unclearColumn } from './column-names.js';
import { assertTexts, findColumns, sampleOf } from './columns.js';
import { readSpans, type Annotated } from './conventions.js';
import { correcting, type ReadContext, type Parsed, type ReadOptions, type Writer } from './format.js';
import { labelsInValue, PATH_MARK } from './json-labels.js';
import type { JsonRecord, Records } from './json-records.js';
import { newJsonArray } from './json-writer.js';
import { CODE_POINTS, describeConvention, offsetsIn, type Convention } from './offsets.js';
import { asList, isObject, scalarText, type Fields } from './printed.js';

/** The names that tie a result to the project's labelling interface. */
interface Control {
  from_name: unknown;
  to_name: unknown;
  type: string;
}

interface Project {
  /** Exports before version 1.0 say `completions`. */
  list: 'annotations' | 'completions';
  textKey: string;
  /** The other keys of a task's data. The interface may show them, and an import fails without them. */
  otherKeys: string[];
  convention: Convention;
  /** The control of each entity type. */
  labels: Map<string, Control>;
  choices?: Control;
}

export function isLabelStudio(records: readonly JsonRecord[]): boolean {
  return records.some(
    ({ fields }) => isObject(fields.data) && ['annotations', 'completions', 'predictions'].some((key) => key in fields),
  );
}

const objects = (value: unknown): Fields[] => asList(value).filter(isObject);
const dataOf = ({ fields }: JsonRecord): Fields => (isObject(fields.data) ? fields.data : {});
const valueOf = (result: Fields): Fields => (isObject(result.value) ? result.value : {});
const isChoice = (result: Fields): boolean =>
  ['choices', 'taxonomy'].some((key) => key in valueOf(result)) && !('start' in valueOf(result));

function resultOf({ text, labels = [], spans = [] }: Content, project: Project): Fields[] {
  const offsets = offsetsIn(project.convention, { text });
  const result: Fields[] = spans.map(({ start, end, type }) => ({
    id: hashOf([text, start, end, type]).slice(0, 10),
    ...(project.labels.get(type) ??
      [...project.labels.values()][0] ?? { from_name: 'label', to_name: 'text', type: 'labels' }),
    value: { ...offsets({ start, end }), text: text.slice(start, end), labels: [type] },
  }));
  if (labels.length > 0) {
    const control = project.choices ?? { from_name: 'class', to_name: 'text', type: 'choices' };
    const chosen = control.type === 'taxonomy' ? labels.map((label) => label.split(PATH_MARK)) : labels;
    result.push({ ...control, value: { [control.type]: chosen } });
  }
  return result;
}

/** The results that still hold stay as they are, and so do those of other questions. */
function correctedResult(old: Fields[], row: Content, project: Project): Fields[] {
  const isOwn = (result: Fields) =>
    isChoice(result) ? result.from_name === project.choices?.from_name : 'labels' in valueOf(result);
  const keyOf = (result: Fields) => {
    const { start, end, labels, choices, taxonomy } = valueOf(result);
    return JSON.stringify([start, end, labels, choices, taxonomy]);
  };
  const own = new Map(old.filter(isOwn).map((result) => [keyOf(result), result]));
  const fresh = resultOf(row, project).map((result) => own.get(keyOf(result)) ?? result);
  return [...fresh, ...old.filter((result) => !isOwn(result))];
}

function taskOf(row: Content, project: Project): Fields {
  const result = resultOf(row, project);
  const data = { [project.textKey]: row.text, ...Object.fromEntries(project.otherKeys.map((key) => [key, ''])) };
  return { data, [project.list]: [{ result }] };
}

function taskWriter(project: Project, withRecords: Records['withRecords']): Writer {
  return { write: (rows) => withRecords(rows.map((row) => JSON.stringify(taskOf(row, project)))) };
}

function findTextKey(
  path: string,
  records: readonly JsonRecord[],
  keys: string[],
  { textColumn }: ReadOptions,
): string {
  const { line } = records[0];
  if (keys.length === 0) throw errorAt(path, line, 'a Label Studio task needs a "data" object with its text');
  const cells = sampleOf(records).map((record) => keys.map((key) => scalarText(dataOf(record)[key])));
  return keys[findColumns({ path, line }, keys, cells, { textColumn, textsOnly: true }).text.at(-1)!];
}

const finished = (annotations: unknown) =>
  objects(annotations).filter(({ was_cancelled, skipped }) => !was_cancelled && !skipped);
const chosenOf = (done: Fields[]) => done.find(({ ground_truth }) => ground_truth) ?? done.at(-1);

/** The results of each task's annotation, or undefined for a task without one. */
function resultsOf({ fields, line }: JsonRecord, list: string, { problems }: ReadContext): Fields[] | undefined {
  const done = finished(fields[list]);
  if (done.length > 1) {
    const rule = 'the one marked as ground truth is used, or else the last';
    problems.add('warning', 'several-annotations', { line }, () => `a task has several annotations; ${rule}`);
  }
  const annotation = chosenOf(done);
  return annotation && objects(annotation.result);
}

function findChoices(
  path: string,
  line: number,
  results: readonly Fields[],
  { labelColumn, textsOnly }: ReadOptions,
): Control | undefined {
  const questions = new Map(results.filter(isChoice).map((result) => [scalarText(result.from_name), result]));
  const names = [...questions.keys()];
  if (names.length === 0 || textsOnly) return undefined;
  if (names.length > 1 && labelColumn === undefined) throw unclearColumn(path, line, 'label', names);
  const result = questions.get(names[labelColumn === undefined ? 0 : chosenColumn(path, 'label', labelColumn, names)])!;
  return {
    from_name: result.from_name,
    to_name: result.to_name,
    type: 'taxonomy' in valueOf(result) ? 'taxonomy' : 'choices',
  };
}

export function readLabelStudio(
  path: string,
  { records, withRecords, withValues }: Records,
  context: ReadContext,
): Parsed {
  const { options } = context;
  const list = records.some(({ fields }) => 'completions' in fields) ? 'completions' : 'annotations';
  const data = records.map(dataOf).find((fields) => Object.keys(fields).length > 0) ?? {};
  const keys = Object.keys(data).filter((key) => typeof data[key] === 'string');
  const textKey = findTextKey(path, records, keys, options);
  const results = records.map((record) => resultsOf(record, list, context));
  const choices = findChoices(
    path,
    records[0].line,
    results.flatMap((own) => own ?? []),
    options,
  );
  const controls = new Map<string, Control>();

  const annotated = records.map((record, i): Annotated => {
    const chosen = results[i]?.filter((result) => isChoice(result) && result.from_name === choices?.from_name);
    const labels = choices && chosen?.flatMap((result) => labelsInValue(result.value) ?? []).map(scalarText);
    const written = (results[i] ?? []).flatMap((result) => {
      const { start, end, text, labels: types } = valueOf(result);
      const { from_name, to_name } = result;
      for (const type of asList(types)) controls.set(scalarText(type), { from_name, to_name, type: 'labels' });
      return asList(types).map((type) => ({ start, end, type, quote: text }));
    });
    const { line, id } = record;
    return { row: { line, id, text: scalarText(dataOf(record)[textKey]), labels, rejected: !results[i] }, written };
  });

  const rows = annotated.map(({ row }) => row);
  assertTexts(path, rows, options);
  const usual: Convention = list === 'completions' ? { unit: 'UTF-16 units' } : CODE_POINTS;
  const convention = controls.size > 0 ? readSpans(path, annotated, usual, options) : usual;
  const otherKeys = keys.filter((key) => key !== textKey);
  const project: Project = { list, textKey, otherKeys, convention, labels: controls, choices };
  const appender = correcting(taskWriter(project, withRecords), (corrections) =>
    withValues(
      corrections.map((row) => [row.replaces, row]),
      (row, { fields }) => {
        const annotation = chosenOf(finished(fields[list]))!;
        const result = correctedResult(objects(annotation.result), row, project);
        return [[[list, asList(fields[list]).indexOf(annotation), 'result'], JSON.stringify(result)]];
      },
    ),
  );
  const detected = [
    `The text is in ${quoted(textKey)}. Tasks have "${list}", and their offsets count ${describeConvention(convention)}.`,
  ];
  return { rows, detected, format: 'label-studio', listsLabels: true, appender };
}

export function createLabelStudio(): Writer {
  return taskWriter(
    { list: 'annotations', textKey: 'text', otherKeys: [], convention: CODE_POINTS, labels: new Map() },
    newJsonArray,
  );
}
