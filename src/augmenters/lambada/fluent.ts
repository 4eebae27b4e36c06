// Where the candidates of `lambada` come from: a model that follows instructions, or for a language that the default
// one does not know, edits of the user's own rows.
import type { Example } from '../../data/example.js';
import type { Fixed, Given, Resolver } from '../../spec/option.js';
import { DEFAULT_WRITER, PRETRAINED, type ModelRef } from '../../spec/pretrained.js';
import { TASKS } from '../../tasks/index.js';
import type { Estimate, Workflow } from '../entry.js';
import { generatorOptions, perClass } from '../options.js';
import { SPARE } from './counts.js';
import { counting, generating, overGenerate, shardsOf, type GenerationPlan, type Written } from './over-generate.js';
import { editRows, fineTune, generate, write, writePrompts } from './steps.js';

/** Of the default writer, on two cores. */
const TOKENS_A_SECOND = 240;
const SECONDS = { loading: 12, editing: 40 };

const OPTIONS = { perClass, ...generatorOptions(DEFAULT_WRITER) };

/** `editor` is the masked model, which rows that have mentions to swap do not need. */
type Settings = Fixed<typeof OPTIONS> & { edits?: true; editor?: ModelRef; share?: number };

const counted = counting(SPARE.fluent);
const fineTuned = generating(SPARE.fluent);

export const writing = {
  ...counted,
  options: OPTIONS,
  steps: [...fineTuned.steps, write, editRows],
  async settings({ english, given, task, pin }: Resolver) {
    if (english || given.generator) return {};
    const editor = TASKS[task].heads.includes('spans')
      ? undefined
      : await pin(PRETRAINED.words.multilingual, 'encoder');
    return { edits: true as const, editor, generator: undefined as never };
  },
  foreignNote: ({ generator }: { generator?: string }) =>
    generator
      ? undefined
      : 'The default writer knows English only, so the new rows are edits of yours. For new wordings, give a --generator that knows the language.',
  cost(settings: Settings, rows: readonly Example[], given: Given<typeof OPTIONS>): Estimate {
    const { added } = counted.cost(settings, rows, given);
    const judged = SPARE.fluent * added;
    if (settings.edits) return { seconds: SECONDS.editing, added, judged };
    if ('url' in settings.generator) return fineTuned.cost(settings, rows, given);
    return { seconds: SECONDS.loading + judged / TOKENS_A_SECOND, added, judged };
  },
};

export async function writeFluently(workflow: Workflow, settings: Settings, plan: GenerationPlan): Promise<Written> {
  const { step, each, sample, spec } = workflow;
  const { generator, generatorEpochs: epochs, edits, editor } = settings;
  const { train, seed } = sample;
  if (edits)
    return { shards: [(await step(editRows, { train, wanted: plan.wanted, editor, seed })).candidates], use: [] };
  if ('url' in generator) return overGenerate(workflow, settings, plan);

  // Whether another model follows instructions shows only once it has been fetched.
  const named = { train, names: spec.names };
  const isKnown = generator.name === DEFAULT_WRITER && !epochs;
  const { adapters, losses } = isKnown
    ? { adapters: undefined, losses: undefined }
    : await step(fineTune, {
        generator,
        lines: (await step(writePrompts, named)).lines,
        epochs,
        seed,
        unlessChat: !epochs,
      });
  const shards = shardsOf(plan, seed).map((shard) => ({ ...shard, generator }));
  const written = adapters
    ? await each(
        generate,
        shards.map((shard) => ({ ...shard, adapters })),
      )
    : await each(
        write,
        shards.map((shard) => ({ ...shard, ...named })),
      );
  return { shards: written.map(({ candidates }) => candidates), losses, use: [] };
}
