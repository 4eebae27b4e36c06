// The options that several augmenters take.
import { z } from 'zod';
import type { BlobId } from '../base/hash.js';
import { fraction, hasNoSecret, secretRule, whole, word } from '../base/option-types.js';
import { DEFAULT_GENERATOR, isUrl, type Endpoint, type ModelRef } from '../base/pretrained.js';
import { endpointOf } from '../llm/endpoint.js';
import { option, type Resolver } from '../models/option.js';

/** An address is stored with its run, so it may hold no secret. */
export const modelOrAddress = (variable: string) =>
  word.refine((value) => !isUrl(value) || hasNoSecret(value), secretRule(variable));

const count = whole(0, 10_000);

/** `refund=40,other=0` as pairs. */
function countsByLabel(value: unknown): unknown {
  if (typeof value !== 'string' || !value.includes('=')) return value;
  const pairs = value.split(/(?<==\s*\d+\s*),/).map((part) => /^(.*)=(.*)$/s.exec(part));
  return pairs.map((pair) => pair?.slice(1).map((side) => side.trim()));
}

export const perClass = option({
  schema: z.preprocess(
    countsByLabel,
    z.union([count, z.array(z.tuple([z.string(), count]))], {
      error: 'must be a whole number up to 10000, or counts by label such as refund=40,other=0',
    }),
  ),
  listed: count,
  value: 'n',
  help: 'new rows wanted: 20, or refund=40,other=0 (default: by the size of your data)',
  resolve: async (given, { save }) => (Array.isArray(given) ? save(given) : given),
});

/** The share of the usual number of new rows, which the effort sets. */
export const shareOfEffort = ({ effort }: Resolver) => ({ share: effort === 'quick' ? 0.25 : undefined });

const nothing = () => undefined;

/** The options of a generator, with an augmenter's own default. */
const generatorOptions = (usual: string) => ({
  generator: option({
    schema: modelOrAddress('TENFOLD_GENERATOR_KEY'),
    value: 'model',
    help: 'PROVIDER:MODEL, an OpenAI-compatible address, a model on Hugging Face or in a folder',
    role: 'generator',
    async resolve(name = usual, { pin, given, refuse }): Promise<ModelRef | Endpoint> {
      const model = given.generatorModel as string | undefined;
      const remote = endpointOf(name, model);
      if (remote && given.generatorEpochs)
        refuse('--generator-epochs is not for an address, whose model is not fine-tuned');
      if (remote) return remote;
      if (model) refuse('--generator-model is for a --generator that is an address, such as https://host/v1');
      return pin(name, 'generator');
    },
  }),
  generatorModel: option({
    schema: word,
    value: 'name',
    help: 'the model to ask for at the address of --generator',
    resolve: nothing,
  }),
  generatorEpochs: option({
    schema: whole(1, 100),
    value: 'n',
    help: 'passes over your rows in fine-tuning the generator (default: 4, and none if it follows instructions)',
  }),
});

/** The same, where the generator may also be a file of rows or of pasted replies. */
export function generatorOrFileOptions(usual: string) {
  const { generator, ...others } = generatorOptions(usual);
  return {
    generator: option({
      ...generator,
      help: `${generator.help}, or a file of rows or of pasted replies`,
      async resolve(name, resolver): Promise<ModelRef | Endpoint | { file: BlobId }> {
        return (name && (await resolver.generatorFile(name))) || generator.resolve!(name, resolver);
      },
    }),
    ...others,
  };
}

export const GENERATOR_OPTIONS = generatorOptions(DEFAULT_GENERATOR);

/** The judge's own spec holds it. */
export const teacherEncoder = option({
  schema: word,
  value: 'model',
  help: 'an encoder on Hugging Face, or a folder',
  role: 'encoder',
  resolve: nothing,
});

// A run's spec holds the contents of these two files.
export const unlabelled = option({
  schema: word,
  value: 'file',
  help: 'real texts without labels',
  data: true,
  resolve: nothing,
});
export const mentions = option({
  schema: word,
  value: 'file',
  help: 'names by entity type',
  data: true,
  resolve: nothing,
});

export const p = option({
  schema: fraction,
  value: 'p',
  help: 'how likely a rule is to change each part (default: 0.3, and for eda 0.1)',
});
