// Labels that take more than one plain field: a field of marks for each, a list of marks, or numbers beside names.
import { errorAt, quoted } from '../../base/messages.js';
import { isRemark, nameKey, usualColumns } from './column-names.js';
import type { LabelField, Labels, Written } from './json-labels.js';
import type { JsonRecord } from './json-records.js';
import { asList, scalarText, type Fields } from './printed.js';

const YES = /^(1([.,]0+)?|x|×|✓|✔\ufe0f?|✅|true|yes|y|ja|wahr|vrai|oui)$/i;
const NO = /^(0([.,]0+)?|-|false|no|n|nein|falsch|faux|non|nan|)$/i;
/** Fields of 0 and 1 that say something of the row, and nothing of its text. */
const BOOKKEEPING =
  /^(id|idx|index|fold|unnamed\d*|(is)?(valid|train|test|dev|split|reviewed|checked|verified|approved|done))$/;

const textOf = (value: unknown): string => scalarText(value).trim();
const isMark = (value: unknown): boolean =>
  (value === null || typeof value !== 'object') && (YES.test(textOf(value)) || NO.test(textOf(value)));

/** The fields that each stand for a label, with 0 and 1 or with crosses. One such field alone is a plain label. */
export function markKeys(sample: readonly Fields[], keys: readonly string[]): string[] {
  const marked = keys.filter((key) => {
    const values = sample.map((fields) => fields[key]);
    const marks = values.filter(isMark).length;
    const holdsMark = values.some((value) => textOf(value) && isMark(value));
    // A few other values are faults to report, and no reason to lose the column.
    return holdsMark && marks >= values.length * 0.9 && !BOOKKEEPING.test(nameKey(key));
  });
  if (marked.length < 2) return [];
  // Two or three fields of marks are often remarks beside the real label.
  const few = marked.length <= 3;
  const others = keys.filter((key) => !marked.includes(key) && !BOOKKEEPING.test(nameKey(key)));
  const repeats = (key: string) => {
    const values = sample.map((fields) => textOf(fields[key])).filter(Boolean);
    return new Set(values).size > 1 && new Set(values).size <= values.length / 2;
  };
  const hasRival = usualColumns('label', keys, few ? Infinity : 2).length > 0;
  const rivals = others.filter((key) => usualColumns('text', [key]).length === 0 && repeats(key));
  return hasRival || (few && rivals.length > 0) ? [] : marked;
}

export class MarkFields implements Labels {
  readonly listed = true;
  private yes: unknown = 1;
  private no: unknown = 0;

  constructor(readonly keys: string[]) {}

  read(path: string, { fields, line }: JsonRecord): string[] {
    return this.keys.filter((key) => {
      const value = fields[key] ?? null;
      if (!isMark(value)) {
        const found = `${quoted(key)} holds ${quoted(textOf(value))} among its marks`;
        throw errorAt(path, line, `${found}; write 0 or 1, or name the columns of labels with --label-column`);
      }
      const isSet = YES.test(textOf(value));
      this[isSet ? 'yes' : 'no'] = value;
      return isSet;
    });
  }

  write(labels: readonly string[]): Written {
    return this.keys.map((key) => [key, JSON.stringify(labels.includes(key) ? this.yes : this.no)]);
  }

  lacks(label: string): boolean {
    return !this.keys.includes(label);
  }
}

/** The length of lists such as `[0, 1, 1, 0]`, if the field holds only those. */
export function markListLength(sample: readonly Fields[], key: string): number | undefined {
  const { length } = asList(sample[0][key]);
  const fits = (list: unknown[]) => list.length === length && list.every((mark) => mark === 0 || mark === 1);
  return length > 1 && sample.every((fields) => fits(asList(fields[key]))) ? length : undefined;
}

/** Each label is named by its position, from 0. */
export function markList(key: string, length: number): Labels {
  return {
    keys: [key],
    listed: true,
    lacks: (label) => !(Number(label) < length),
    read: (_, { fields }) => asList(fields[key]).flatMap((mark, i) => (mark ? String(i) : [])),
    write: (labels) => [[key, JSON.stringify(Array.from({ length }, (_, i) => Number(labels.includes(String(i)))))]],
  };
}

const isNumber = (value: unknown): boolean => /^-?\d+(\.0+)?$/.test(textOf(value));

/** A field of names and one of numbers that stand for each other, of which `label` is one. */
export function twinKeys(sample: readonly Fields[], keys: readonly string[], label: string) {
  const filled = sample.filter((fields) => textOf(fields[label]));
  if (filled.length === 0) return undefined;
  const numbers = (key: string) => filled.every((fields) => [fields[key]].flat().every(isNumber));
  const valueOf = (value: unknown) => (isNumber(value) ? Number(value) : textOf(value).toLowerCase());
  const distinct = (...among: string[]) =>
    new Set(filled.map((fields) => among.map((key) => valueOf(fields[key])).join('\n'))).size;
  const twin = keys.find(
    (key) =>
      (/label|class|categor|intent|target|topic|name$/.test(nameKey(key)) || usualColumns('label', [key]).length > 0) &&
      !isRemark(key) &&
      !/file/i.test(key) &&
      numbers(key) !== numbers(label) &&
      filled.every((fields) => textOf(fields[key])) &&
      distinct(key) === distinct(label) &&
      distinct(key, label) === distinct(label),
  );
  if (twin === undefined) return undefined;
  return numbers(label) ? { names: twin, numbers: label } : { names: label, numbers: twin };
}

/** The names are the labels, and a new row gets its number too. */
export class NamesBesideNumbers implements Labels {
  readonly keys: string[];
  readonly listed = false;
  readonly numberOf = new Map<string, unknown>();

  constructor(
    private readonly names: LabelField,
    private readonly numbers: string,
  ) {
    this.keys = [...names.keys, numbers];
  }

  read(path: string, record: JsonRecord): string[] | undefined {
    const labels = this.names.read(path, record);
    if (labels?.length) this.numberOf.set(labels[0], record.fields[this.numbers]);
    return labels;
  }

  write(labels: readonly string[]): Written {
    return [[this.numbers, JSON.stringify(this.numberOf.get(labels[0]) ?? null)], ...this.names.write(labels)];
  }
}
