// Every option of `augment`, `train` and `run`, gathered from the tables. Flags, the library and grids share one schema.
import { z } from 'zod';
import { AUGMENTERS } from '../../augmenters/index.js';
import { InputError } from '../../base/errors.js';
import { listOf, nameIn } from '../../base/option-types.js';
import { MODELS } from '../../models/index.js';
import { flagOf, option, type Declarations, type Given } from '../../models/option.js';
import type { GridEntry } from '../../models/variants.js';
import type { Command } from '../../pipelines/spec.js';
import { AUGMENT_OPTIONS, READ_OPTIONS, RUN_OPTIONS, SHARED_OPTIONS, TRAIN_OPTIONS } from './declared.js';
import { faultsOf } from './schema-faults.js';

const merged = (entries: { options: Declarations }[]): Declarations =>
  Object.fromEntries(entries.flatMap(({ options }) => Object.entries(options)));

export const MODEL_OPTIONS = merged(Object.values(MODELS));
export const AUGMENTER_OPTIONS = merged(Object.values(AUGMENTERS).flat());

/** The options that a grid may list values of beside a name. */
export const listable = (declared: Declarations) =>
  Object.entries(declared).filter(([, { value, data }]) => value && !data);

/** Names, or in a grid a name with lists of settings. */
function entriesOf<Name extends string>(table: Record<Name, unknown>, declared: Declarations) {
  const lists = listable(declared).map(([key, { schema, listed = schema, help }]) => [
    key,
    listOf(listed.describe(help), { paths: listed instanceof z.ZodString }).optional(),
  ]);
  const settings = z.strictObject({ name: nameIn(table), ...(Object.fromEntries(lists) as object) });
  return listOf(z.union([nameIn(table), settings])) as z.ZodType<GridEntry<Name>[]>;
}

const METHOD_OPTIONS = {
  model: option({
    schema: entriesOf(MODELS, MODEL_OPTIONS),
    value: 'names',
    help: 'what to train, with commas (default: by effort)',
  }),
  augmenter: option({
    schema: entriesOf(AUGMENTERS, AUGMENTER_OPTIONS),
    value: 'names',
    help: 'how to make rows, with commas (default: by effort)',
  }),
};

const sharedBy = (command: Command): Declarations => ({
  ...METHOD_OPTIONS,
  ...SHARED_OPTIONS,
  ...Object.fromEntries(
    Object.entries({ ...AUGMENTER_OPTIONS, ...MODEL_OPTIONS }).filter(([, { only = command }]) => only === command),
  ),
  ...READ_OPTIONS,
});

export const OPTIONS: Record<Command, Declarations> = {
  train: { ...TRAIN_OPTIONS, ...sharedBy('train') },
  run: { ...RUN_OPTIONS, ...sharedBy('run') },
  augment: { ...AUGMENT_OPTIONS, ...sharedBy('augment') },
};

/** The options that name a file of data. */
export const DATA_OPTIONS = Object.keys(OPTIONS.run).filter((key) => OPTIONS.run[key].data);

type Entries<Table> = Table[keyof Table] extends infer Each ? (Each extends (infer One)[] ? One : Each) : never;
type Intersection<Union> = (
  Union extends { options: infer Declared } ? (each: Given<Declared>) => void : never
) extends (each: infer All) => void
  ? All
  : never;

export type Options = Given<typeof METHOD_OPTIONS & typeof SHARED_OPTIONS & typeof READ_OPTIONS> &
  Given<typeof RUN_OPTIONS & typeof AUGMENT_OPTIONS> &
  Intersection<Entries<typeof import('../../models/table.js')> | Entries<typeof import('../../augmenters/table.js')>>;

export function schemaOf(declared: Declarations) {
  const shape = Object.entries(declared).map(
    ([key, { schema, help }]) => [key, schema.describe(help).optional()] as const,
  );
  return z.strictObject(Object.fromEntries(shape));
}

/** Throws one error with every problem. */
export function parseOptions<Declared extends Declarations>(declared: Declared, given: unknown): Given<Declared> {
  const result = schemaOf(declared).safeParse(given);
  if (result.success) return result.data as Given<Declared>;
  const faults = faultsOf(result.error.issues);
  throw new InputError(faults.map(({ path, message }) => `${flagOf(String(path[0]))} ${message}`).join('\n'));
}

export const checkedOptions = (command: Command, given: unknown) => parseOptions(OPTIONS[command], given) as Options;

/** The options with each file of data changed by `change`. */
export async function withFiles(
  options: Options,
  change: (path: string) => string | Promise<string>,
): Promise<Options> {
  const changed: Record<string, unknown> = { ...options };
  for (const key of DATA_OPTIONS) changed[key] &&= await change(changed[key] as string);
  return changed;
}
