import { hashOf } from '../../base/hash.js';
import { errorAt } from '../problems.js';
import { chosenColumn, unclearColumn, usualColumns } from './column-names.js';
import type { Content, ReadContext, Reading, Row, Writer } from './format.js';
import { labelsInValue, PATH_MARK } from './json-labels.js';
import type { JsonRecord, Records } from './json-records.js';
import { newJsonArray } from './json-writer.js';
import { SpanReader, offsetsIn } from './offsets.js';
import { asList, isObject, scalarText, type Fields } from './printed.js';

/** The names that tie a result to the project's labelling interface. */
interface Control {
  from_name: unknown;
  to_name: unknown;
}

interface Project {
  /** Exports before version 1.0 say `completions`. */
  list: 'annotations' | 'completions';
  textKey: string;
  spans: SpanReader;
  labels?: Control;
  choices?: Control;
  /** The choices are paths in a taxonomy. */
  taxonomy?: boolean;
}

export function isLabelStudio(records: readonly JsonRecord[]): boolean {
  return records.some(({ fields }) => isObject(fields.data) && ('annotations' in fields || 'completions' in fields));
}

const objects = (value: unknown): Fields[] => asList(value).filter(isObject);

function taskOf({ text, labels = [], spans = [] }: Content, project: Project): Fields {
  const offset = offsetsIn(project.spans.unit, text);
  const result: Fields[] = spans.map(({ start, end, type }) => ({
    id: hashOf([text, start, end, type]).slice(0, 10),
    ...(project.labels ?? { from_name: 'label', to_name: 'text' }),
    type: 'labels',
    value: { start: offset(start), end: offset(end), text: text.slice(start, end), labels: [type] },
  }));
  if (labels.length > 0) {
    const control = project.choices ?? { from_name: 'class', to_name: 'text' };
    const type = project.taxonomy ? 'taxonomy' : 'choices';
    const chosen = project.taxonomy ? labels.map((label) => label.split(PATH_MARK)) : labels;
    result.push({ ...control, type, value: { [type]: chosen } });
  }
  return { data: { [project.textKey]: text }, [project.list]: [{ result }] };
}

function taskWriter(project: Project, withRecords: Records['withRecords']): Writer {
  return { write: (rows) => withRecords(rows.map((row) => JSON.stringify(taskOf(row, project)))) };
}

function findTextKey(path: string, records: readonly JsonRecord[], choice?: string): string {
  const { fields, line } = records.find((record) => isObject(record.fields.data)) ?? records[0];
  if (!isObject(fields.data)) throw errorAt(path, line, 'a Label Studio task needs a "data" object');
  const data = fields.data;
  const keys = Object.keys(data).filter((key) => typeof data[key] === 'string');
  const found = choice
    ? [chosenColumn(path, 'text', choice, keys)]
    : keys.length === 1
      ? [0]
      : usualColumns('text', keys);
  if (found.length !== 1) throw unclearColumn(path, line, 'text', keys);
  return keys[found[0]];
}

export function readLabelStudio(
  path: string,
  { records, withRecords }: Records,
  { options, problems }: ReadContext,
): Reading {
  const old = records.some(({ fields }) => 'completions' in fields);
  const project: Project = {
    list: old ? 'completions' : 'annotations',
    textKey: findTextKey(path, records, options.textColumn),
    spans: new SpanReader(old ? 'UTF-16 units' : 'code points'),
  };
  const questions = new Set<string>();

  const rows = records.map(({ fields, line, id }): Row => {
    const text = isObject(fields.data) ? scalarText(fields.data[project.textKey]) : '';
    const done = objects(fields[project.list]).filter(({ was_cancelled, skipped }) => !was_cancelled && !skipped);
    if (done.length > 1) {
      const rule = 'the one marked as ground truth is used, or else the last';
      problems.add('warning', 'several-annotations', { line }, () => `a task has several annotations; ${rule}`);
    }
    const annotation = done.find(({ ground_truth }) => ground_truth) ?? done.at(-1);
    const labels: string[] = [];
    const written = objects(annotation?.result).flatMap(({ from_name, to_name, value }) => {
      if (!isObject(value)) return [];
      if (
        (value.choices || value.taxonomy) &&
        !('start' in value) &&
        (options.labelColumn ?? from_name) === from_name
      ) {
        project.choices ??= { from_name, to_name };
        questions.add(scalarText(from_name));
        project.taxonomy ||= 'taxonomy' in value;
        for (const label of labelsInValue(value) ?? []) labels.push(scalarText(label));
      }
      if (value.labels) project.labels ??= { from_name, to_name };
      return asList(value.labels).map((type) => ({ start: value.start, end: value.end, type, quote: value.text }));
    });
    const { spans, broken } = project.spans.read(text, written);
    return { line, id, text, labels: annotation && labels, spans, broken, rejected: !annotation };
  });

  if (questions.size > 1) throw unclearColumn(path, records[0].line, 'label', [...questions]);
  if (!project.choices) for (const row of rows) row.labels = undefined;
  if (!project.labels) for (const row of rows) row.spans = undefined;
  const detected = [`Tasks have "${project.list}", and their offsets count ${project.spans.unit}.`];
  return { rows, detected, format: 'label-studio', listsLabels: true, appender: taskWriter(project, withRecords) };
}

export function createLabelStudio(): Writer {
  return taskWriter({ list: 'annotations', textKey: 'text', spans: new SpanReader('code points') }, newJsonArray);
}
