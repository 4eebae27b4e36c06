// Fields that store their value in another form: printed in a string, as numbers, or as columns.
import { range } from '../../base/collections.js';
import { asList, isObject, parseCell, printerLike, scalarText, type Fields } from './printed.js';
import { tagStyle } from './tags.js';

export interface Recoding {
  key: string;
  decode: (stored: unknown) => unknown;
  /** Undefined if the value cannot be stored. */
  encode: (value: unknown) => unknown;
}

/** For some fields, the names that their numbers stand for. */
export type ClassNames = ReadonlyMap<string, readonly string[]>;

type Finder = (values: (key: string) => unknown[], keys: readonly string[]) => Recoding[];

const most = <T>(values: readonly T[], test: (value: T) => unknown): boolean =>
  values.filter(test).length > values.length / 2;
const isString = (value: unknown): value is string => typeof value === 'string';
const wordsIn = (value: unknown): string[] => scalarText(value).match(/\S+/g) ?? [];
const tagsIn = (value: unknown): string[] =>
  isString(value) ? (value.match(/[^\s,]+/g) ?? []) : asList(value).map(scalarText);

/** `"['a', 'b']"` */
const printed: Finder = (values, keys) =>
  keys
    .filter((key) => most(values(key), (value) => isString(value) && /^\s*[[{]/.test(value) && parseCell(value)))
    .map((key) => {
      const print = printerLike(values(key).filter(isString));
      return {
        key,
        decode: (cell) => (isString(cell) && parseCell(cell)) || cell,
        encode: (value) => (typeof value === 'object' ? print(value) : value),
      };
    });

/** `{"start": [0, 9], "end": [4, 12], "label": ["a", "b"]}`, as `datasets` stores a sequence of objects. */
const columnar: Finder = (values, keys) =>
  keys.flatMap((key) => {
    const [first] = values(key);
    if (!isObject(first) || !Object.keys(first).some((name) => /^start/.test(name) && Array.isArray(first[name])))
      return [];
    const names = Object.keys(first);
    const decode = (stored: unknown) => {
      const lists = names.map((name) => asList(isObject(stored) && stored[name]));
      return range(lists[0].length).map((i) => Object.fromEntries(names.map((name, n) => [name, lists[n][i]])));
    };
    const encode = (spans: unknown) =>
      Object.fromEntries(names.map((name) => [name, asList(spans).map((span) => (span as Fields)[name] ?? null)]));
    return { key, decode, encode };
  });

/** `"B-PER O"`, and a text whose words go with tags one by one. */
const spaced: Finder = (values, keys) => {
  const tagKeys = keys.filter((key) => {
    const lists = values(key).map(tagsIn);
    const tags = lists.flat();
    return (
      most(lists, ({ length }) => length > 1) &&
      tags.includes('O') &&
      tagStyle(tags) &&
      new Set(tags).size < tags.length * 0.7
    );
  });
  if (tagKeys.length === 0) return [];
  const recodings = tagKeys
    .filter((key) => isString(values(key)[0]))
    .map((key): Recoding => {
      const joint = /[\s,]+/.exec(
        values(key)
          .map(scalarText)
          .find((cell) => /\S[\s,]+\S/.test(cell))
          ?.trim() ?? '',
      )?.[0];
      return { key, decode: tagsIn, encode: (tags) => asList(tags).join(joint ?? ' ') };
    });
  const lengths = values(tagKeys[0]).map((value) => tagsIn(value).length);
  const fits = (key: string, count: (value: unknown) => number) =>
    !tagKeys.includes(key) && values(key).filter((value, i) => count(value) === lengths[i]).length > lengths.length / 2;
  if (keys.some((key) => fits(key, (value) => asList(value).filter(isString).length))) return recodings;
  const text = keys.find((key) => fits(key, (value) => wordsIn(value).length));
  return text === undefined
    ? recodings
    : [...recodings, { key: text, decode: wordsIn, encode: (words) => asList(words).join(' ') }];
};

function named(key: string, names: readonly string[]): Recoding {
  const numbers = new Map(names.map((name, i) => [name, i]));
  const each = (convert: (item: unknown) => unknown) => (value: unknown) =>
    Array.isArray(value) ? value.map(convert) : convert(value);
  return {
    key,
    // `datasets` writes -1 where a row has no label.
    decode: each((number) => (number === -1 || number === null ? null : (names[Number(number)] ?? number))),
    encode(value) {
      const stored = each((name) => numbers.get(scalarText(name)))(value);
      return [stored].flat().includes(undefined) ? undefined : stored;
    },
  };
}

export function decoded(fields: Fields, recodings: readonly Recoding[]): Fields {
  if (recodings.length === 0) return fields;
  const copy = { ...fields };
  for (const { key, decode } of recodings) if (key in copy) copy[key] = decode(copy[key]);
  return copy;
}

/** In the order in which they decode. */
export function findRecodings(sample: readonly Fields[], classNames: ClassNames = new Map()): Recoding[] {
  const keys = [...new Set(sample.flatMap((fields) => Object.keys(fields)))].slice(0, 200);
  const recodings = Array.from(classNames, ([key, names]) => named(key, names));
  for (const find of [printed, columnar, spaced]) {
    const rows = sample.map((fields) => decoded(fields, recodings));
    const values = (key: string) => rows.map((fields) => fields[key] ?? '').filter((value) => value !== '');
    recodings.push(...find(values, keys));
  }
  return recodings;
}
