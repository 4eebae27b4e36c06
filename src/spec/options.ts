// One schema for flags, the library's options and the keys of a grid.
import { z } from 'zod';
import { AUGMENTERS, type AugmenterName } from './augmenters.js';
import { EFFORTS, type Effort } from './effort.js';
import { DEVICES, PRECISIONS } from './engine.js';
import { flagOf } from './flag.js';
import { MODELS, type ModelName } from './models.js';
import { fraction, listOf, NAME, NAME_RULE, nameIn, whole, word, yesOrNo } from './option-types.js';
import { isUrl } from './pretrained.js';
import { faultsOf } from './schema-faults.js';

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

/** The address is stored with the run, so it may hold no secret. */
const generator = word.refine(
  (value) => !isUrl(value) || !/[@?#\s]/.test(value),
  'takes an address with no user, password or query; put the key in TENFOLD_GENERATOR_KEY',
);

const MODEL_SETTINGS = {
  encoder: word.describe('An encoder on Hugging Face, or a folder'),
  vectors: word.describe('A GloVe text file'),
};

const AUGMENTER_SETTINGS = {
  encoder: MODEL_SETTINGS.encoder,
  generator: generator.describe('A GPT-2 or Llama on Hugging Face, a folder, or an OpenAI-compatible address'),
  generatorModel: word.describe('The model to ask for at that address'),
  generatorEpochs: whole(1, 100).describe('Passes over the rows in fine-tuning the generator'),
  maskedModel: word.describe('The masked language model of cbert'),
  perClass: count.describe('New rows wanted for each class'),
  p: fraction.describe('How likely a rule is to change each part'),
  copies: whole(1, 100).describe('New sentences from each sentence, by each rule'),
};

/** Names, or in a grid a name with lists of settings. */
function entriesOf<Name extends string, Key extends string>(
  table: Record<Name, unknown>,
  settings: Record<Key, z.ZodType<string | number>>,
) {
  const lists = Object.entries<z.ZodType<string | number>>(settings).map(([key, schema]) => [
    key,
    listOf(schema, { paths: schema instanceof z.ZodString }).optional(),
  ]);
  const shape = Object.fromEntries(lists) as Record<Key, z.ZodOptional<z.ZodType<(string | number)[]>>>;
  return listOf(z.union([nameIn(table), z.strictObject({ name: nameIn(table), ...shape })]));
}

const common = {
  model: entriesOf(MODELS as Record<ModelName, unknown>, MODEL_SETTINGS).describe('The models to train'),
  augmenter: entriesOf(AUGMENTERS as Record<AugmenterName, unknown>, AUGMENTER_SETTINGS).describe('How to make rows'),
  effort: nameIn<Effort>(EFFORTS).describe('Trades time for accuracy'),
  ...MODEL_SETTINGS,
  ...AUGMENTER_SETTINGS,
  perClass: perClass.describe('New rows wanted for each class'),
  labelNames: word.describe('A file with a name in words for each label'),
  unlabelled: word.describe('A file of texts without labels'),
  mentions: word.describe('A file of names by entity type'),
  device: z.enum(DEVICES, { error: 'must be cpu or cuda' }).describe('What the networks compute on'),
  precision: z
    .enum(PRECISIONS, { error: 'must be int8 or float32' })
    .describe('Of frozen weights in training and sampling'),
  name: word.max(100, 'takes at most 100 characters').describe('What to call the run'),
  tag: listOf(word.max(100, 'takes at most 100 characters')).describe('Words to find the run by'),
  seed: whole(0, 2 ** 31).describe('The first seed'),
  shots: listOf(
    z.union([whole(1, 1_000_000), z.literal('all')], { error: 'must be a whole number from 1 to 1000000, or all' }),
  ).describe('Rows a class, or sentences, to draw from the training file'),
  format: word.describe("The file's format, if detection fails"),
  encoding: word.describe("The file's encoding"),
  textColumn: word.describe('The column or field with the text'),
  labelColumn: word.describe('The column or field with the label'),
  task: z.enum(['classification', 'ner']).describe('What to take from a file with labels and entities'),
};

export const SCHEMAS = {
  run: z
    .strictObject({
      ...common,
      dev: word.describe('Rows to choose on'),
      test: word.describe('Rows to score on'),
      seeds: whole(1, 1000).describe('How many seeds'),
      tune: yesOrNo.describe('Choose p and copies on the dev rows'),
      register: word
        .regex(new RegExp(`^${NAME}(@${NAME})?$`), `takes NAME or NAME@ALIAS, each ${NAME_RULE}`)
        .describe('The named model that gets the best as a new version'),
      concurrency: whole(1, 64).describe('How many samples are worked on at once'),
    })
    .partial(),
  augment: z.strictObject({ ...common, output: word, force: yesOrNo }).partial(),
};

export type Command = keyof typeof SCHEMAS;
export type Options = z.output<typeof SCHEMAS.run> & z.output<typeof SCHEMAS.augment>;

/** The options, or every problem with them. */
export function parseOptions(command: Command, given: unknown): { options: Options } | { problems: string[] } {
  const result = SCHEMAS[command].safeParse(given);
  if (result.success) return { options: result.data };
  return {
    problems: faultsOf(result.error.issues).map(({ path, message }) => `${flagOf(String(path[0]))} ${message}`),
  };
}
