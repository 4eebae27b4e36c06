import { z } from 'zod';
import { AUGMENTERS, type AugmenterName } from './augmenters.js';
import { flagOf } from './flag.js';
import { MODELS, type ModelName } from './models.js';

/** Flags arrive as strings, and a program passes numbers. */
const numeric = (value: unknown) => (typeof value === 'string' && value.trim() !== '' ? Number(value) : value);

function whole(least: number, most: number) {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.preprocess(numeric, z.int({ error }).min(least, { error }).max(most, { error }));
}

function listOf<Item extends z.ZodType>(item: Item) {
  const split = (value: unknown) =>
    typeof value === 'string' ? value.split(',').map((part) => part.trim()) : [value].flat();
  const list = z.array(item).min(1).max(20, { error: 'takes at most 20 values' });
  return z.preprocess(split, list).transform((items) => [...new Set(items)]);
}

function nameIn<Name extends string>(table: Record<Name, unknown>) {
  const names = Object.keys(table) as Name[];
  return z.enum(names, { error: ({ input }) => `has no ${JSON.stringify(input)}; choose from ${names.join(', ')}` });
}

const count = whole(0, 10_000);

/** `20` for every class, or `refund=40,other=0`. */
const perClass = z.preprocess(
  (value) =>
    typeof value === 'string' && value.includes('=')
      ? value.split(/(?<==\s*\d+\s*),/).map((part) =>
          /^(.*)=(.*)$/s
            .exec(part)
            ?.slice(1)
            .map((side) => side.trim()),
        )
      : value,
  z.union([count, z.array(z.tuple([z.string(), count]))], {
    error: 'must be a whole number up to 10000, or counts by label such as refund=40,other=0',
  }),
);

const probability = 'must be a number from 0 to 1';

const common = {
  model: listOf(nameIn<ModelName>(MODELS)),
  augmenter: listOf(nameIn<AugmenterName>(AUGMENTERS)),
  encoder: z.string(),
  vectors: z.string(),
  generator: z.string(),
  generatorEpochs: whole(1, 100),
  perClass,
  labelNames: z.string(),
  p: z.preprocess(numeric, z.number({ error: probability }).min(0, probability).max(1, probability)),
  copies: whole(1, 100),
  seed: whole(0, 2 ** 31),
  shots: listOf(whole(1, 1_000_000)),
  format: z.string(),
  encoding: z.string(),
  textColumn: z.string(),
  labelColumn: z.string(),
  task: z.enum(['classification', 'ner']),
};

const SCHEMAS = {
  run: z
    .strictObject({ ...common, dev: z.string(), test: z.string(), seeds: whole(1, 50), tune: z.boolean() })
    .partial(),
  augment: z.strictObject({ ...common, output: z.string() }).partial(),
};

export type Command = keyof typeof SCHEMAS;
export type Options = z.output<typeof SCHEMAS.run> & z.output<typeof SCHEMAS.augment>;

/** The options, or every problem with them. */
export function parseOptions(command: Command, given: unknown): { options: Options } | { problems: string[] } {
  const result = SCHEMAS[command].safeParse(given);
  if (result.success) return { options: result.data };
  const flagIn = ([option]: PropertyKey[]) => (option === undefined ? '' : `${flagOf(String(option))} `);
  return { problems: result.error.issues.map(({ path, message }) => flagIn(path) + message) };
}
