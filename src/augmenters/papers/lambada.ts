// LAMBADA as Anaby-Tavor et al. (2020) published it, and the paper's two controls.
import type { Fixed } from '../../models/option.js';
import { defineAugmenter, type AugmenterContext } from '../entry.js';
import { OVERSAMPLING } from '../lambada/counts.js';
import type { SelectionName } from '../lambada/filter.js';
import { counting, generating } from '../lambada/planning.js';
import { filter, planFor, planGeneration, screen, select } from '../lambada/steps.js';
import { unlabelled } from '../options.js';
import { writeCandidates } from '../writers/index.js';

type Settings = Fixed<ReturnType<typeof generating>['options']> & { share?: number };

const paperRecipe = (selection: SelectionName) =>
  async function run(context: AugmenterContext, settings: Settings) {
    const { step, train, infer, model, sample } = context;

    // 1. Train a baseline classifier.
    const baseline = await train(model);

    // 2. Fine-tune the language model. 3. Have it write ten times the rows that each class wants.
    const plan = await planFor(context, OVERSAMPLING.paper, settings);
    const { shards, losses, use } = await writeCandidates(context, { ...settings, plan });

    // 4. Keep the candidates that the baseline is most confident of.
    const { valid, rejected } = await step(screen, { train: sample.train, shards });
    const kept = await select(context, plan, { valid, rejected, logits: await infer(baseline, valid), selection });
    return { ...kept, losses, use };
  };

const PAPER = { tasks: ['classification' as const], rank: -1, perModel: () => true };

/** A candidate stays only if the baseline puts it in the class that it was prompted with. */
export const lambadaPaper = defineAugmenter({
  ...generating(OVERSAMPLING.paper),
  ...PAPER,
  summary: 'LAMBADA as published',
  run: paperRecipe('double vote'),
});

export const unlabelledGpt = defineAugmenter({
  ...generating(OVERSAMPLING.paper),
  ...PAPER,
  summary: 'generated texts, labelled by the model',
  run: paperRecipe('most confident'),
});

const counts = counting(OVERSAMPLING.paper);

export const unlabelledData = defineAugmenter({
  ...counts,
  ...PAPER,
  summary: 'real texts, labelled by the model',
  options: { ...counts.options, unlabelled },
  needsUnlabelled: true,
  steps: [planGeneration, screen, filter],
  async run(context, settings) {
    const { step, train, infer, model, sample } = context;
    const baseline = await train(model);
    const plan = await planFor(context, OVERSAMPLING.paper, settings);
    const real = { unlabelled: sample.unlabelled, most: plan.candidates };
    const { valid, rejected } = await step(screen, { train: sample.train, shards: [], ...real });
    return select(context, plan, {
      valid,
      rejected,
      logits: await infer(baseline, valid),
      selection: 'most confident',
    });
  },
});
