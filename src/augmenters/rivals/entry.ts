// The rivals that LAMBADA's paper compares with. Each makes as many rows as the paper's own recipe does.
import { option, withDefault } from '../../spec/option.js';
import { word } from '../../spec/option-types.js';
import { PRETRAINED } from '../../spec/pretrained.js';
import { always, defineStep } from '../../spec/step.js';
import { defineAugmenter, type Workflow } from '../entry.js';
import { SPARE } from '../lambada/counts.js';
import { counting } from '../lambada/over-generate.js';
import { planGeneration } from '../lambada/steps.js';
import { p } from '../options.js';

const code = () => import('./steps.js');
const counted = counting(SPARE.paper);

/** The parts of a rival's entry that takes about so many seconds. */
const rival = (seconds: number) => ({
  ...counted,
  tasks: ['classification' as const],
  rank: -1,
  cost: (...inputs: Parameters<typeof counted.cost>) => ({ ...counted.cost(...inputs), seconds }),
});

async function order({ step, sample }: Workflow, { perClass, share }: { perClass?: number | string; share?: number }) {
  const { wanted } = await step(planGeneration, { train: sample.train, spare: SPARE.paper, perClass, share });
  return { train: sample.train, wanted, seed: sample.seed };
}

const edit = defineStep({ name: 'eda', version: 2, title: 'applying eda', code: async () => (await code()).edaRows });

export const eda = defineAugmenter({
  ...rival(0),
  summary: 'words replaced, inserted, swapped and deleted',
  options: { ...counted.options, p: withDefault(p, 0.1) },
  foreignNote: () => 'Synonyms come from WordNet, which is English only.',
  steps: [planGeneration, edit],
  run: async (workflow, settings) => workflow.step(edit, { ...(await order(workflow, settings)), p: settings.p }),
});

const autoencode = defineStep({
  name: 'cvae',
  version: 2,
  title: 'applying cvae',
  accelerated: always,
  code: async () => (await code()).cvaeRows,
});

export const cvae = defineAugmenter({
  ...rival(10),
  summary: 'rows from a conditional variational autoencoder',
  steps: [planGeneration, autoencode],
  run: async (workflow, settings) => workflow.step(autoencode, await order(workflow, settings)),
});

const refill = defineStep({
  name: 'cbert',
  version: 2,
  title: 'applying cbert',
  accelerated: always,
  code: async () => (await code()).cbertRows,
});

const maskedModel = option({
  schema: word,
  value: 'model',
  help: 'the masked language model of cbert',
  role: 'encoder',
  resolve: (given, { pin, english }) => pin(given ?? PRETRAINED.words[english ? 'english' : 'multilingual'], 'encoder'),
});

export const cbert = defineAugmenter({
  ...rival(25),
  summary: 'words refilled by a masked model',
  options: { ...counted.options, maskedModel },
  steps: [planGeneration, refill],
  run: async (workflow, settings) =>
    workflow.step(refill, { ...(await order(workflow, settings)), model: settings.maskedModel }),
});
