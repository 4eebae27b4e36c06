// The two controls of LAMBADA's paper. In both, the baseline classifier labels texts that have no label.
import { defineAugmenter } from '../entry.js';
import { unlabelled } from '../options.js';
import { SPARE } from './counts.js';
import { counting, generating, overGenerate } from './over-generate.js';
import { filter, planGeneration, screen } from './steps.js';

export const unlabelledGpt = defineAugmenter({
  ...generating(SPARE.paper),
  summary: 'generated texts, labelled by the model',
  tasks: ['classification'],
  rank: -1,
  perModel: () => true,
  async run(workflow, settings) {
    const { name, step, train, read, model, sample, spec } = workflow;
    const { perClass, share } = settings;
    const baseline = await train(model);
    const plan = await step(planGeneration, { train: sample.train, spare: SPARE.paper, perClass, share });
    const { shards, losses, use } = await overGenerate(workflow, settings, plan);
    const { sound, flawed } = await step(screen, { train: sample.train, shards });
    const inputs = {
      name,
      task: spec.task,
      train: sample.train,
      sound,
      flawed,
      judged: await read(baseline, sound),
      wanted: plan.wanted,
      seed: sample.seed,
    };
    return { ...(await step(filter, { ...inputs, selection: 'most confident' })), losses, use };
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
  async run({ name, step, train, read, model, sample, spec }, { perClass, share }) {
    const baseline = await train(model);
    const plan = await step(planGeneration, { train: sample.train, spare: SPARE.paper, perClass, share });
    const real = { unlabelled: sample.unlabelled, most: plan.candidates };
    const { sound, flawed } = await step(screen, { train: sample.train, shards: [], ...real });
    const inputs = {
      name,
      task: spec.task,
      train: sample.train,
      sound,
      flawed,
      judged: await read(baseline, sound),
      wanted: plan.wanted,
      seed: sample.seed,
    };
    return step(filter, { ...inputs, selection: 'most confident' });
  },
});
