// What the variants of LAMBADA share: steps 2 and 3, and what they declare about them.
import { sum } from '../../base/collections.js';
import type { Example } from '../../data/example.js';
import type { Fixed, Given } from '../../spec/option.js';
import type { Endpoint, ModelRef } from '../../spec/pretrained.js';
import type { Asked, BlobId } from '../../spec/run-spec.js';
import type { Estimate, Workflow } from '../entry.js';
import { GENERATOR_OPTIONS, perClass, shareOfEffort } from '../options.js';
import { checkCounts, EPOCH_TOKENS, EPOCHS, expectedTokens, tokensIn, wantedCounts } from './counts.js';
import { ask, filter, fineTune, generate, planGeneration, screen, writePrompts } from './steps.js';

type Generating = Fixed<typeof GENERATOR_OPTIONS>;
export type GenerationPlan = { orders: BlobId; shards: number; wanted: BlobId };

/** The blobs of a plan's candidates, and what it took to write them. */
export interface Written {
  shards: BlobId[];
  losses?: BlobId;
  use: Asked[];
}

const TOKENS_A_SECOND = { fineTuning: 800, sampling: 1_400 };

type Shards = Omit<GenerationPlan, 'wanted'>;

export const shardsOf = ({ orders, shards }: Shards, seed: number) =>
  Array.from({ length: shards }, (_, shard) => ({ orders, shard, seed }));

/** Samples every shard of the plan from a language model, with the adapters that fine-tuning gave it. */
export async function sampleTuned(
  { each, sample }: Workflow,
  generator: ModelRef,
  { adapters, losses }: { adapters?: BlobId; losses?: BlobId },
  plan: Shards,
): Promise<Written> {
  const shards = await each(
    generate,
    shardsOf(plan, sample.seed).map((shard) => ({ ...shard, generator, adapters: adapters! })),
  );
  return { shards: shards.map(({ candidates }) => candidates), losses, use: [] };
}

/** Fine-tunes the language model on the prompted texts in `lines`, and then samples from it. */
export async function tuneAndSample(
  workflow: Workflow,
  generator: ModelRef,
  lines: BlobId,
  plan: Shards,
  epochs?: number,
) {
  const tuned = await workflow.step(fineTune, { generator, lines, epochs, seed: workflow.sample.seed });
  return sampleTuned(workflow, generator, tuned, plan);
}

/** A model behind an endpoint is shown examples, in place of being fine-tuned. `lines` has them, if the rows do not. */
export async function askFrom(
  { each, sample, spec }: Workflow,
  endpoint: Endpoint,
  plan: Shards,
  lines?: BlobId,
): Promise<Written> {
  const asking = { train: sample.train, names: spec.names, lines, endpoint };
  const shards = await each(
    ask,
    shardsOf(plan, sample.seed).map((shard) => ({ ...shard, ...asking })),
  );
  return {
    shards: shards.map(({ candidates }) => candidates),
    use: shards.map(({ candidates, requests, tokens }) => ({ id: candidates, requests, tokens })),
  };
}

/** The candidates of a plan. */
export async function overGenerate(
  workflow: Workflow,
  { generator, generatorEpochs }: Generating,
  plan: Shards,
): Promise<Written> {
  const { step, sample, spec } = workflow;
  if ('url' in generator) return askFrom(workflow, generator, plan);
  const { lines } = await step(writePrompts, { train: sample.train, names: spec.names });
  return tuneAndSample(workflow, generator, lines, plan, generatorEpochs);
}

/** The seconds to fine-tune a generator on the rows, and to sample this many tokens. */
export function generatingSeconds(
  { generator, generatorEpochs }: Generating,
  rows: readonly Example[],
  tokens: number,
) {
  const own = tokensIn(rows);
  const tuned = 'url' in generator ? 0 : generatorEpochs ? generatorEpochs * own : EPOCHS * Math.min(own, EPOCH_TOKENS);
  return 8 + tuned / TOKENS_A_SECOND.fineTuning + tokens / TOKENS_A_SECOND.sampling;
}

export const englishGenerator = ({ generator }: { generator?: string }) =>
  generator
    ? undefined
    : 'The default generator knows English only. It can recombine the words of your rows, but it cannot write new, ' +
      'fluent ones, and some of its rows may be English or nonsense. For better rows, give a --generator that knows the language.';

type Counted = Given<{ perClass: typeof perClass }>;

/** The parts of an entry that makes `spare` candidates for each row that a class wants. */
export function counting(spare: number) {
  return {
    options: { perClass },
    settings: shareOfEffort,
    check: (given: Counted, { rows }: { rows: readonly Example[] }) => checkCounts(rows, spare, given.perClass),
    cost({ share }: { share?: number }, rows: readonly Example[], given: Counted): Estimate {
      const meanTokens = sum(rows.map(({ text }) => expectedTokens(text))) / rows.length;
      const added = meanTokens * sum(wantedCounts(rows, spare, given.perClass, share).values());
      return { seconds: 0, added };
    },
  };
}

/** The same for an entry that has a generator write them, and a model judge them. */
export function generating(spare: number) {
  const counted = counting(spare);
  return {
    ...counted,
    options: { perClass, ...GENERATOR_OPTIONS },
    foreignNote: englishGenerator,
    steps: [planGeneration, writePrompts, fineTune, generate, ask, screen, filter],
    cost(settings: Generating & { share?: number }, rows: readonly Example[], given: Counted): Estimate {
      const { added } = counted.cost(settings, rows, given);
      return {
        seconds: generatingSeconds(settings, rows, spare * added),
        added,
        judged: spare * added,
        written: spare * added,
      };
    },
  };
}
