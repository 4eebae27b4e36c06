// The two controls of LAMBADA's paper. In both, the baseline classifier labels texts that have no label.
import { defineAugmenter } from '../entry.js';
import { unlabelled } from '../options.js';
import { SPARE } from './counts.js';
import { counting, generating, overGenerate } from './over-generate.js';
import { select } from './select.js';
import { filter, planGeneration, screen } from './steps.js';

export const unlabelledGpt = defineAugmenter({
  ...generating(SPARE.paper),
  summary: 'generated texts, labelled by the model',
  tasks: ['classification'],
  rank: -1,
  perModel: () => true,
  async run(workflow, settings) {
    const { step, train, read, model, sample } = workflow;
    const { perClass, share } = settings;
    const baseline = await train(model);
    const plan = await step(planGeneration, { train: sample.train, spare: SPARE.paper, perClass, share });
    const { shards, losses, use } = await overGenerate(workflow, settings, plan);
    const { sound, flawed } = await step(screen, { train: sample.train, shards });
    const judged = await read(baseline, sound);
    const kept = await select(workflow, plan, { sound, flawed, judged, selection: 'most confident' });
    return { ...kept, losses, use };
  },
});

const counted = counting(SPARE.paper);

export const unlabelledData = defineAugmenter({
  ...counted,
  summary: 'real texts, labelled by the model',
  tasks: ['classification'],
  rank: -1,
  options: { ...counted.options, unlabelled },
  needsUnlabelled: true,
  perModel: () => true,
  steps: [planGeneration, screen, filter],
  async run(workflow, { perClass, share }) {
    const { step, train, read, model, sample } = workflow;
    const baseline = await train(model);
    const plan = await step(planGeneration, { train: sample.train, spare: SPARE.paper, perClass, share });
    const real = { unlabelled: sample.unlabelled, most: plan.candidates };
    const { sound, flawed } = await step(screen, { train: sample.train, shards: [], ...real });
    const judged = await read(baseline, sound);
    return select(workflow, plan, { sound, flawed, judged, selection: 'most confident' });
  },
});
