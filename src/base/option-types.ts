// The kinds of value that options have. Flags and YAML arrive as strings, and a program passes numbers and arrays.
import { z } from 'zod';

const numeric = (value: unknown) => (typeof value === 'string' && value.trim() !== '' ? Number(value) : value);

export function whole(least: number, most: number) {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.preprocess(numeric, z.int({ error }).min(least, { error }).max(most, { error }));
}

const FRACTION = 'must be a number from 0 to 1';
export const fraction = z.preprocess(numeric, z.number({ error: FRACTION }).min(0, FRACTION).max(1, FRACTION));

export const word = z.string({ error: 'takes one name or path' }).min(1, 'needs a value');

/** An address is stored with its run, so it may hold no secret. Azure needs its one query. */
export const hasNoSecret = (url: string) => !/[@?#\s]/.test(url.replace(/\?api-version=[\w.-]+$/, ''));
export const secretRule = (variable: string) =>
  `takes an address with no user, password or query but api-version; put the key in ${variable}`;

/** Of a named model, an alias or a schedule. It is a key in the store, on file systems that ignore case too. */
export const NAME = '[a-z][a-z\\d_-]{0,59}';
export const NAME_RULE = 'a small letter, then up to 59 small letters, digits, - and _';

export const yesOrNo = z.preprocess(
  (value) => (typeof value === 'string' && /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : value),
  z.boolean({ error: 'must be true or false' }),
);

const MOST_VALUES = 100;
/** The lists, of which a single value may stand alone. */
export const LISTS = new WeakSet<object>();

/** A string is cut at its commas, unless the values are paths. */
export function listOf<Item extends z.ZodType>(item: Item, { paths = false } = {}) {
  const split = (value: unknown) =>
    typeof value === 'string' && !paths ? value.split(',').map((part) => part.trim()) : [value].flat();
  const list = z
    .array(item)
    .min(1, 'needs a value')
    .max(MOST_VALUES, `takes at most ${MOST_VALUES} values`)
    .overwrite((items) => [...new Set(items)]);
  LISTS.add(list);
  return z.preprocess(split, list);
}

export function nameIn<Name extends string>(table: Record<Name, unknown>) {
  const names = Object.keys(table) as Name[];
  const fault = (input: unknown) => (input === undefined ? 'is missing' : `has no ${JSON.stringify(input)}`);
  return z.enum(names, { error: ({ input }) => `${fault(input)}; choose from ${names.join(', ')}` });
}

export function oneOf<const Name extends string>(names: readonly Name[]) {
  return z.enum(names, { error: `must be ${names.slice(0, -1).join(', ')} or ${names.at(-1)}` });
}
