import { errorAt } from '../problems.js';
import { isObject, type JsonRecord } from './json-records.js';

/** Reads the labels of one field, and writes more with the same JSON types. */
export class LabelField {
  /** The labels that are JSON numbers or booleans. */
  private readonly literals = new Set<string>();
  /** The keys of spaCy's `cats`, an object with a score for each label. */
  private readonly categories = new Set<string>();

  constructor(
    readonly key: string,
    private list = false,
  ) {}

  get holdsSeveral(): boolean {
    return this.list || this.categories.size > 0;
  }

  read(path: string, { fields, json, line }: JsonRecord): string[] {
    const value = fields[this.key];
    if (isObject(value) && Object.values(value).every((score) => ['number', 'boolean'].includes(typeof score))) {
      for (const name of Object.keys(value)) this.categories.add(name);
      return Object.keys(value).filter((name) => Number(value[name]) >= 0.5);
    }
    this.list ||= Array.isArray(value);
    return [value].flat().flatMap((label: unknown) => {
      if (label === null || label === undefined) return [];
      if (typeof label === 'string') return label.trim() ? label : [];
      if (typeof label !== 'number' && typeof label !== 'boolean') {
        throw errorAt(path, line, 'a label must be a string, a number or a list of them; see --label-column');
      }
      const literal = (typeof label === 'number' && this.spelling(json, label)) || String(label);
      this.literals.add(literal);
      return literal;
    });
  }

  write(labels: readonly string[]): string {
    if (this.categories.size > 0) {
      return JSON.stringify(Object.fromEntries(Array.from(this.categories, (name) => [name, +labels.includes(name)])));
    }
    const values = labels.map((label) => (this.literals.has(label) ? label : JSON.stringify(label)));
    return this.list ? `[${values.join(', ')}]` : (values[0] ?? 'null');
  }

  /** A number as the file spells it, since parsing turns 1.0 into 1 and rounds long ids. */
  private spelling(json: string, value: number): string | undefined {
    const after = json.slice(Math.max(0, json.indexOf(JSON.stringify(this.key))));
    for (const [, number] of after.matchAll(/[:,[]\s*(-?\d[\d.eE+-]*)/g)) if (Number(number) === value) return number;
    return undefined;
  }
}
