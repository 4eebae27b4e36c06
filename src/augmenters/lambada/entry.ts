// LAMBADA (Anaby-Tavor et al., "Do Not Have Enough Data? Deep Learning to the Rescue!", AAAI 2020) with today's writers.
// A model learns little from rows that it picked itself, so the effort's teacher scores the candidates.
import type { BlobId } from '../../base/hash.js';
import { DEFAULT_WRITER, PRETRAINED, type Endpoint } from '../../base/pretrained.js';
import { TASKS } from '../../data/tasks/index.js';
import { option, type Resolver } from '../../models/option.js';
import type { ModelName, ModelSpec } from '../../models/spec.js';
import { lambadaForEntities } from '../entities/entry.js';
import { defineAugmenter, type AugmenterContext, type AugmenterEntry } from '../entry.js';
import { namesAsRows } from '../label-names/entry.js';
import { isLarge, LARGE_MODEL_STEPS, largeModelCost, learnFromLargeModel } from '../large-model/recipe.js';
import { askJudge, JUDGE_OPTIONS, judgeEndpoint, labelTexts } from '../llm-labeller/entry.js';
import { generatorOrFileOptions, perClass, shareOfEffort, teacherEncoder, unlabelled } from '../options.js';
import { writeCandidates, type WritingRequest } from '../writers/index.js';
import { OVERSAMPLING } from './counts.js';
import type { SelectionName } from './filter.js';
import { counting, generating } from './planning.js';
import { planFor, screen, select } from './steps.js';

/** Of the default writer, on two cores. */
const TOKENS_A_SECOND = 240;
const SECONDS = { loading: 12, editing: 40 };

/** What `lambada` and `distillation` both declare. */
const SHARED = {
  tasks: ['classification', 'multi-label', 'joint'],
  control: 'label-names',
  names: 'used',
  rank: 3,
} satisfies Partial<AugmenterEntry>;

const TEACHER_OPTIONS = { encoder: teacherEncoder, unlabelled, ...JUDGE_OPTIONS };

type TeacherSettings = { judge: ModelSpec; judgeEndpoint?: Endpoint; skips?: ModelName; share?: number };

async function teacherSettings(resolver: Resolver): Promise<TeacherSettings> {
  const judge = await resolver.teacher();
  const asked = judgeEndpoint(resolver);
  // Training a blend on its own answers would double the time of a run.
  const { model, augmenter, generator } = resolver.given;
  const isSkipped = judge.members && !asked.judgeEndpoint && !model && !augmenter && !generator;
  return { ...shareOfEffort(resolver), ...asked, judge, skips: isSkipped ? judge.name : undefined };
}

type Settings = Omit<WritingRequest, 'plan'> & TeacherSettings & { perClass?: number | BlobId };

async function writeAndFilter(
  context: AugmenterContext,
  settings: Settings,
  oversampling: number,
  selection: SelectionName,
) {
  const { step, train, sample, spec } = context;
  const plan = await planFor(context, oversampling, settings);
  const { shards, losses, use } = await writeCandidates(context, { ...settings, plan });

  const names = (await namesAsRows(context)).added;
  const real = spec.ownUnlabelled && { unlabelled: sample.unlabelled, most: plan.candidates };
  const { valid, rejected } = await step(screen, { train: sample.train, names, shards, ...real });
  const teacher = await train(settings.judge, { added: names });
  const { texts, use: labelling, ...labelled } = await labelTexts(context, teacher, valid, settings.judgeEndpoint);
  const kept = await select(context, plan, { valid: texts, rejected, names, ...labelled, selection });
  return { ...kept, losses, use: [...use, ...labelling] };
}

const { generator, ...tuning } = generatorOrFileOptions(DEFAULT_WRITER);
const fluent = generating(OVERSAMPLING.fluent);

const lambadaForClasses = defineAugmenter({
  ...SHARED,
  summary: 'new rows from a language model, less those whose labels look wrong',
  mostTokens: 64_000,
  options: {
    perClass,
    // The default writer knows English only. Rows in another language are edited in its place.
    generator: option({
      ...generator,
      resolve: async (given, resolver) => (given || resolver.english ? generator.resolve!(given, resolver) : undefined),
    }),
    ...tuning,
    ...TEACHER_OPTIONS,
  },
  async settings(resolver: Resolver) {
    const { english, given, task, pin } = resolver;
    const needsEditor = !english && !given.generator && !TASKS[task].heads.includes('spans');
    const editor = needsEditor ? await pin(PRETRAINED.words.multilingual, 'encoder') : undefined;
    return { ...(await teacherSettings(resolver)), editor };
  },
  check: fluent.check,
  foreignNote: ({ generator }) =>
    generator
      ? undefined
      : 'The default writer knows English only, so the new rows are edits of yours. For new wordings, give a --generator that knows the language.',
  cost({ generator, share }, rows, given, pool) {
    if (isLarge(generator)) return largeModelCost({ generator, share }, rows, given.perClass, pool);
    const { added } = counting(OVERSAMPLING.fluent).cost({ share }, rows, given);
    const judged = OVERSAMPLING.fluent * added;
    return { seconds: generator ? SECONDS.loading + judged / TOKENS_A_SECOND : SECONDS.editing, added, judged };
  },
  steps: [...fluent.steps, askJudge, ...LARGE_MODEL_STEPS],
  async run(context, { generator, ...settings }) {
    if (!isLarge(generator))
      return writeAndFilter(context, { ...settings, generator, instruct: true }, OVERSAMPLING.fluent, 'fit to keep');
    const { added: names } = await namesAsRows(context);
    return learnFromLargeModel(context, { ...settings, generator }, { added: names }, names);
  },
});

export const lambada = [lambadaForClasses, lambadaForEntities];

const rough = generating(OVERSAMPLING.ours);

/** Nobody reads these texts, so a small generator writes many. They only carry the teacher's probabilities. */
export const distillation = defineAugmenter({
  ...rough,
  ...SHARED,
  summary: 'many rough texts that pass on what a stronger teacher knows',
  options: { ...rough.options, ...TEACHER_OPTIONS },
  settings: teacherSettings,
  steps: [...rough.steps, askJudge],
  run: (context, settings) => writeAndFilter(context, settings, OVERSAMPLING.ours, 'soft labels'),
});
