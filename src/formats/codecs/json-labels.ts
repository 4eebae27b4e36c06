// The ways in which a record's fields hold its labels.
import { errorAt } from '../../base/messages.js';
import type { JsonRecord } from './json-records.js';
import { asList, isObject, scalarText } from './printed.js';

/** Each field's value as JSON. */
export type Written = [key: string, json: string][];

export interface Labels {
  keys: string[];
  /** The file itself sets labels apart, so a comma inside one belongs to it. */
  listed: boolean;
  /** Undefined if the record was never annotated. */
  read(path: string, record: JsonRecord): string[] | undefined;
  write(labels: readonly string[]): Written;
  /** Whether the file has no place for the label. */
  lacks?(label: string): boolean;
}

/** Keys under which a tool wraps labels: Label Studio's two, spaCy's, and those of doccano and Argilla. */
const WRAPPERS = ['choices', 'taxonomy', 'cats', 'label', 'labels', 'name', 'value'];

const isScores = (value: unknown): value is Record<string, number | boolean> =>
  isObject(value) &&
  typeof value.label !== 'number' &&
  Object.values(value).every((score) => typeof score === 'number' || typeof score === 'boolean');

const wrapperOf = (value: unknown) => (isObject(value) ? WRAPPERS.find((key) => key in value) : undefined);

/** The labels in a value, or undefined if it is of no known kind. A taxonomy's path is one label. */
export function labelsInValue(value: unknown, depth = 0): unknown[] | undefined {
  if (value === null || value === undefined) return [];
  if (typeof value !== 'object') return scalarText(value).trim() ? [value] : [];
  if (depth > 3) return undefined;
  if (isScores(value)) return Object.keys(value).filter((name) => Number(value[name]) >= 0.5);
  if (isObject(value)) {
    const key = wrapperOf(value);
    if (key === 'taxonomy') return asList(value[key]).map((path) => asList(path).map(scalarText).join(PATH_MARK));
    return key === undefined || 'start' in value ? undefined : labelsInValue(value[key], depth + 1);
  }
  const lists = asList(value).map((item) => (Array.isArray(item) ? undefined : labelsInValue(item, depth + 1)));
  return lists.includes(undefined) ? undefined : lists.flat();
}

export const PATH_MARK = ' > ';

/** Labels in the form of a value that the file has. Each is given as JSON. */
export function labelsLike(model: unknown, labels: readonly string[]): string {
  const key = isScores(model) ? undefined : wrapperOf(model);
  if (key === 'taxonomy')
    return JSON.stringify({ taxonomy: labels.map((label) => String(JSON.parse(label)).split(PATH_MARK)) });
  if (key && isObject(model)) return `{"${key}": ${labelsLike(model[key], labels)}}`;
  if (!Array.isArray(model) && labels.length === 1) return labels[0];
  const [item] = asList(model);
  if (wrapperOf(item) === 'taxonomy') return `[${labelsLike(item, labels)}]`;
  return `[${labels.map((label) => (isObject(item) ? labelsLike(item, [label]) : label)).join(', ')}]`;
}

/** Reads the labels of one field, and writes more with the same JSON types. */
export class LabelField implements Labels {
  readonly keys: string[];
  /** The labels that are JSON numbers or booleans. */
  private readonly literals = new Set<string>();
  /** The keys of spaCy's `cats`, an object with a score for each label. */
  private readonly categories = new Set<string>();
  private scores: unknown[] = [0, 1];
  private scalars = false;

  /** `model` is a list or object that holds labels as the field does. */
  constructor(
    private readonly key: string,
    private model?: unknown,
  ) {
    this.keys = [key];
  }

  get listed(): boolean {
    return !this.scalars;
  }

  read(path: string, { fields, json, line }: JsonRecord): string[] | undefined {
    const value = fields[this.key];
    if (value === null || value === undefined) return undefined;
    const labels = labelsInValue(value);
    if (!labels) throw errorAt(path, line, 'a label must be a string, a number or a list of them; see --label-column');
    if (isScores(value)) {
      for (const name of Object.keys(value)) this.categories.add(name);
      if (Object.values(value).includes(true)) this.scores = [false, true];
    } else if (typeof value !== 'object') this.scalars ||= labels.length > 0;
    else if (labels.length > 0 || !this.model) this.model = value;
    return labels.map((label) => {
      if (typeof label === 'string') return label;
      const literal = (typeof label === 'number' && this.spelling(json, label)) || scalarText(label);
      this.literals.add(literal);
      return literal;
    });
  }

  write(labels: readonly string[]): Written {
    if (this.categories.size > 0) {
      const scores = Array.from(new Set([...this.categories, ...labels]), (name) => [
        name,
        this.scores[Number(labels.includes(name))],
      ]);
      return [[this.key, JSON.stringify(Object.fromEntries(scores))]];
    }
    if (labels.length === 0 && !this.model) return [[this.key, '""']];
    const values = labels.map((label) => (this.literals.has(label) ? label : JSON.stringify(label)));
    return [[this.key, labelsLike(this.scalars && labels.length === 1 ? undefined : this.model, values)]];
  }

  /** A number as the file spells it, since parsing turns 1.0 into 1 and rounds long ids. */
  private spelling(json: string, value: number): string | undefined {
    const after = json.slice(Math.max(0, json.indexOf(JSON.stringify(this.key))));
    for (const [, number] of after.matchAll(/[:,[]\s*(-?\d[\d.eE+-]*)/g)) if (Number(number) === value) return number;
    return undefined;
  }
}
