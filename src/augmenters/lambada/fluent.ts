// Where the candidates of `lambada` come from: a model that follows instructions, or for a language that the default
// one does not know, edits of the user's own rows.
import type { Example } from '../../data/example.js';
import { option, type Fixed, type Given, type Resolver } from '../../spec/option.js';
import { DEFAULT_WRITER, PRETRAINED, type ModelRef } from '../../spec/pretrained.js';
import { TASKS } from '../../tasks/index.js';
import type { Estimate, Workflow } from '../entry.js';
import { generatorOptions, perClass } from '../options.js';
import { SPARE } from './counts.js';
import {
  askFrom,
  counting,
  generating,
  sampleTuned,
  shardsOf,
  type GenerationPlan,
  type Written,
} from './over-generate.js';
import { editRows, fineTune, write, writePrompts } from './steps.js';

/** Of the default writer, on two cores. */
const TOKENS_A_SECOND = 240;
const SECONDS = { loading: 12, editing: 40 };

const { generator, ...tuning } = generatorOptions(DEFAULT_WRITER);
const OPTIONS = {
  perClass,
  generator: option({
    ...generator,
    resolve: async (given, resolver) => (given || resolver.english ? generator.resolve!(given, resolver) : undefined),
  }),
  ...tuning,
};

/** `editor` is the masked model, which rows that have mentions to swap do not need. */
type Settings = Fixed<typeof OPTIONS> & { editor?: ModelRef; share?: number };

const counted = counting(SPARE.fluent);
const fineTuned = generating(SPARE.fluent);

export const writing = {
  ...counted,
  options: OPTIONS,
  steps: [...fineTuned.steps, write, editRows],
  async settings({ english, given, task, pin }: Resolver) {
    if (english || given.generator || TASKS[task].heads.includes('spans')) return {};
    return { editor: await pin(PRETRAINED.words.multilingual, 'encoder') };
  },
  foreignNote: ({ generator }: { generator?: string }) =>
    generator
      ? undefined
      : 'The default writer knows English only, so the new rows are edits of yours. For new wordings, give a --generator that knows the language.',
  cost(settings: Settings, rows: readonly Example[], given: Given<typeof OPTIONS>): Estimate {
    const { added } = counted.cost(settings, rows, given);
    const judged = SPARE.fluent * added;
    const { generator } = settings;
    if (!generator) return { seconds: SECONDS.editing, added, judged };
    if ('url' in generator) return fineTuned.cost({ ...settings, generator }, rows, given);
    return { seconds: SECONDS.loading + judged / TOKENS_A_SECOND, added, judged };
  },
};

export async function writeFluently(workflow: Workflow, settings: Settings, plan: GenerationPlan): Promise<Written> {
  const { step, each, sample, spec } = workflow;
  const { generator, generatorEpochs: epochs, editor } = settings;
  const { train, seed } = sample;
  if (!generator) {
    const { candidates } = await step(editRows, { train, wanted: plan.wanted, editor, seed });
    return { shards: [candidates], use: [] };
  }
  if ('url' in generator) return askFrom(workflow, generator, plan);

  const named = { train, names: spec.names };
  // Whether another model follows instructions shows only once it has been fetched.
  if (generator.name !== DEFAULT_WRITER || epochs) {
    const { lines } = await step(writePrompts, named);
    const tuned = await step(fineTune, { generator, lines, epochs, seed, unlessChat: !epochs });
    if (tuned.adapters) return sampleTuned(workflow, generator, tuned, plan);
  }
  const written = await each(
    write,
    shardsOf(plan, seed).map((shard) => ({ ...shard, generator, ...named })),
  );
  return { shards: written.map(({ candidates }) => candidates), use: [] };
}
