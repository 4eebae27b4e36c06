// LAMBADA: Anaby-Tavor et al., "Do Not Have Enough Data? Deep Learning to the Rescue!", AAAI 2020.
import { lambadaForEntities } from '../entities/entry.js';
import { defineAugmenter } from '../entry.js';
import { namesAsRows } from '../label-names/entry.js';
import { judgeEncoder, shareOfEffort, unlabelled } from '../options.js';
import { SPARE } from './counts.js';
import { generating, overGenerate } from './over-generate.js';
import { filter, planGeneration, screen } from './steps.js';

export const lambadaPaper = defineAugmenter({
  ...generating(SPARE.paper),
  summary: 'LAMBADA as published',
  tasks: ['classification'],
  rank: -1,
  perModel: () => true,
  async run(workflow, settings) {
    const { name, step, train, read, model, sample, spec } = workflow;
    const { perClass, share } = settings;
    // 1. Train a baseline classifier.
    const baseline = await train(model);
    // 2. Fine-tune the language model. 3. Have it write ten times the rows that each class wants.
    const plan = await step(planGeneration, { train: sample.train, spare: SPARE.paper, perClass, share });
    const { shards, losses } = await overGenerate(workflow, settings, plan);
    // 4. Keep the candidates that the baseline puts in their prompted class, the most confident first.
    const { sound, flawed } = await step(screen, { train: sample.train, shards });
    const judged = await read(baseline, sound);
    const inputs = { name, task: spec.task, sound, flawed, judged, wanted: plan.wanted, seed: sample.seed };
    const { added, account, dropped } = await step(filter, { ...inputs, selection: 'double vote' });
    return { added, account, dropped, losses };
  },
});

const generated = generating(SPARE.ours);

/** A model learns little from rows that it picked itself. So a stronger judge labels them afresh, with soft labels. */
const lambadaForClasses = defineAugmenter({
  ...generated,
  summary: 'generated rows, labelled by a stronger judge',
  tasks: ['classification', 'multi-label', 'joint'],
  control: 'label-names',
  rank: 3,
  names: 'used',
  options: { ...generated.options, encoder: judgeEncoder, unlabelled },
  async settings(resolver) {
    const judge = await resolver.teacher();
    // Training a blend on its own answers would double the time of the run.
    return {
      ...shareOfEffort(resolver),
      judge,
      skips: judge.members && !resolver.given.model ? judge.name : undefined,
    };
  },
  async run(workflow, settings) {
    const { name, step, train, read, sample, spec } = workflow;
    const { perClass, share } = settings;
    const names = (await namesAsRows(workflow)).added;
    const judge = await train(settings.judge, { added: names });
    const plan = await step(planGeneration, { train: sample.train, spare: SPARE.ours, perClass, share });
    const { shards, losses } = await overGenerate(workflow, settings, plan);
    const real = spec.ownUnlabelled && { unlabelled: sample.unlabelled, most: plan.candidates };
    const { sound, flawed } = await step(screen, { train: sample.train, names, shards, ...real });
    const judged = await read(judge, sound);
    const inputs = { name, task: spec.task, sound, flawed, judged, names, wanted: plan.wanted, seed: sample.seed };
    const { added, account, dropped } = await step(filter, { ...inputs, selection: 'soft labels' });
    return { added, account, dropped, losses };
  },
});

export const lambada = [lambadaForClasses, lambadaForEntities];
