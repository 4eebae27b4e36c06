// LAMBADA: Anaby-Tavor et al., "Do Not Have Enough Data? Deep Learning to the Rescue!", AAAI 2020.
import type { Resolver } from '../../spec/option.js';
import type { Endpoint } from '../../spec/pretrained.js';
import type { BlobId, ModelSpec } from '../../spec/run-spec.js';
import { lambadaForEntities } from '../entities/entry.js';
import { defineAugmenter, type Augmented, type Workflow } from '../entry.js';
import { askJudge, JUDGE_OPTIONS, judgeEndpoint, judgeTexts } from '../judge/judge.js';
import { namesAsRows } from '../label-names/entry.js';
import { judgeEncoder, shareOfEffort, unlabelled } from '../options.js';
import { SPARE } from './counts.js';
import type { SelectionName } from './filter.js';
import { writeFluently, writing } from './fluent.js';
import { generating, overGenerate, type Written } from './over-generate.js';
import { select } from './select.js';
import { planGeneration, screen } from './steps.js';

export const lambadaPaper = defineAugmenter({
  ...generating(SPARE.paper),
  summary: 'LAMBADA as published',
  tasks: ['classification'],
  rank: -1,
  perModel: () => true,
  async run(workflow, settings) {
    const { step, train, read, model, sample } = workflow;
    const { perClass, share } = settings;
    // 1. Train a baseline classifier.
    const baseline = await train(model);
    // 2. Fine-tune the language model. 3. Have it write ten times the rows that each class wants.
    const plan = await step(planGeneration, { train: sample.train, spare: SPARE.paper, perClass, share });
    const { shards, losses, use } = await overGenerate(workflow, settings, plan);
    // 4. Keep the candidates that the baseline puts in their prompted class, the most confident first.
    const { sound, flawed } = await step(screen, { train: sample.train, shards });
    const judged = await read(baseline, sound);
    const kept = await select(workflow, plan, { sound, flawed, judged, selection: 'double vote' });
    return { ...kept, losses, use };
  },
});

/** What `lambada` and `distillation` take and fix, beside what their writers do. */
const JUDGED = {
  control: 'label-names',
  names: 'used',
  options: { encoder: judgeEncoder, unlabelled, ...JUDGE_OPTIONS },
  async settings(resolver: Resolver) {
    const judge = await resolver.teacher();
    const asked = judgeEndpoint(resolver);
    // Training a blend on its own answers would double the time of the run.
    const isSpared = judge.members && !asked.judgeEndpoint && !resolver.given.model && !resolver.given.augmenter;
    return { ...shareOfEffort(resolver), ...asked, judge, skips: isSpared ? judge.name : undefined };
  },
} as const;

/** A model learns little from rows that it picked itself, so the effort's teacher judges the candidates. */
async function judgeCandidates(
  workflow: Workflow,
  { judge, judgeEndpoint }: { judge: ModelSpec; judgeEndpoint?: Endpoint },
  plan: { wanted: BlobId; candidates: number },
  { shards, losses, use }: Written,
  selection: SelectionName,
): Promise<Augmented> {
  const { step, train, sample, spec } = workflow;
  const names = (await namesAsRows(workflow)).added;
  const real = spec.ownUnlabelled && { unlabelled: sample.unlabelled, most: plan.candidates };
  const { sound, flawed } = await step(screen, { train: sample.train, names, shards, ...real });
  const teacher = await train(judge, { added: names });
  const { texts, use: judging, ...judgement } = await judgeTexts(workflow, teacher, sound, judgeEndpoint);
  const kept = await select(workflow, plan, { sound: texts, flawed, names, ...judgement, selection });
  return { ...kept, losses, use: [...use, ...judging] };
}

const lambadaForClasses = defineAugmenter({
  ...writing,
  ...JUDGED,
  summary: 'fluent new rows, on whose class the writer and a judge agree',
  mostTokens: 64_000,
  tasks: ['classification', 'multi-label', 'joint'],
  rank: 3,
  options: { ...writing.options, ...JUDGED.options },
  settings: async (resolver) => ({ ...(await JUDGED.settings(resolver)), ...(await writing.settings(resolver)) }),
  steps: [...writing.steps, askJudge],
  async run(workflow, settings) {
    const { perClass, share } = settings;
    const counts = { train: workflow.sample.train, spare: SPARE.fluent, perClass, share };
    const plan = await workflow.step(planGeneration, counts);
    return judgeCandidates(workflow, settings, plan, await writeFluently(workflow, settings, plan), 'fit to keep');
  },
});

export const lambada = [lambadaForClasses, lambadaForEntities];

const rough = generating(SPARE.ours);

/** Nobody reads these texts, so a small generator writes many. They only carry the judge's probabilities. */
export const distillation = defineAugmenter({
  ...rough,
  ...JUDGED,
  summary: 'many rough texts that pass on what a stronger judge knows',
  tasks: ['classification', 'multi-label', 'joint'],
  rank: 3,
  options: { ...rough.options, ...JUDGED.options },
  steps: [...rough.steps, askJudge],
  async run(workflow, settings) {
    const { perClass, share } = settings;
    const plan = await workflow.step(planGeneration, {
      train: workflow.sample.train,
      spare: SPARE.ours,
      perClass,
      share,
    });
    return judgeCandidates(workflow, settings, plan, await overGenerate(workflow, settings, plan), 'soft labels');
  },
});
