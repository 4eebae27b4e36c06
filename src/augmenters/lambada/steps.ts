// The steps that LAMBADA and its variants are made of.
import { always, defineStep } from '../../spec/step.js';

const code = () => import('./step-code.js');

export const planGeneration = defineStep({
  name: 'planGeneration',
  version: 3,
  title: 'planning',
  quick: true,
  code: async () => (await code()).planGeneration,
});

export const writePrompts = defineStep({
  name: 'writePrompts',
  version: 1,
  title: 'writing the prompts',
  quick: true,
  code: async () => (await code()).writePrompts,
});

export const fineTune = defineStep({
  name: 'fineTune',
  version: 3,
  title: 'fine-tuning the generator',
  accelerated: always,
  code: async () => (await code()).fineTuneGenerator,
});

export const generate = defineStep({
  name: 'generate',
  version: 5,
  title: 'generating',
  accelerated: always,
  code: async () => (await code()).generate,
});

export const write = defineStep({
  name: 'write',
  version: 1,
  title: 'writing',
  accelerated: always,
  code: async () => (await code()).write,
});

export const editRows = defineStep({
  name: 'editRows',
  version: 3,
  title: 'editing your rows',
  accelerated: ({ editor }) => Boolean(editor),
  code: async () => (await import('./edit-rows.js')).editRows,
});

export const ask = defineStep({ name: 'ask', version: 3, title: 'generating', code: async () => (await code()).ask });

export const screen = defineStep({
  name: 'screen',
  version: 3,
  title: 'screening',
  code: async () => (await code()).screen,
});

export const filter = defineStep({
  name: 'filter',
  version: 8,
  title: 'filtering',
  code: async () => (await code()).filter,
});
