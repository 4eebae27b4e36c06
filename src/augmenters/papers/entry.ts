// The rivals that LAMBADA's paper compares with. Each makes as many rows as the paper's own recipe does.
import type { BlobId } from '../../base/hash.js';
import { word } from '../../base/option-types.js';
import { PRETRAINED } from '../../base/pretrained.js';
import { always, stepsIn } from '../../base/step.js';
import { option, withDefault } from '../../models/option.js';
import { defineAugmenter, type AugmenterContext } from '../entry.js';
import { OVERSAMPLING } from '../lambada/counts.js';
import { counting } from '../lambada/planning.js';
import { planFor, planGeneration } from '../lambada/steps.js';
import { p } from '../options.js';

const defineStep = stepsIn(() => import('./steps.js'));
const counted = counting(OVERSAMPLING.paper);

/** The parts of a rival's entry that takes about so many seconds. */
const rival = (seconds: number) => ({
  ...counted,
  tasks: ['classification' as const],
  rank: -1,
  cost: (...inputs: Parameters<typeof counted.cost>) => ({ ...counted.cost(...inputs), seconds }),
});

async function order(context: AugmenterContext, settings: { perClass?: number | BlobId; share?: number }) {
  const { sample } = context;
  const { wanted } = await planFor(context, OVERSAMPLING.paper, settings);
  return { train: sample.train, wanted, seed: sample.seed };
}

const edit = defineStep('edaRows', { version: 2, title: 'applying eda' });

export const eda = defineAugmenter({
  ...rival(0),
  summary: 'words replaced, inserted, swapped and deleted',
  options: { ...counted.options, p: withDefault(p, 0.1) },
  foreignNote: () => 'Synonyms come from WordNet, which is English only.',
  steps: [planGeneration, edit],
  run: async (context, settings) => context.step(edit, { ...(await order(context, settings)), p: settings.p }),
});
const autoencode = defineStep('cvaeRows', { version: 2, title: 'applying cvae', accelerated: always });

export const cvae = defineAugmenter({
  ...rival(10),
  summary: 'rows from a conditional variational autoencoder',
  steps: [planGeneration, autoencode],
  run: async (context, settings) => context.step(autoencode, await order(context, settings)),
});
const refill = defineStep('cbertRows', { version: 2, title: 'applying cbert', accelerated: always });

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
  run: async (context, settings) =>
    context.step(refill, { ...(await order(context, settings)), model: settings.maskedModel }),
});
