import { always, stepsIn } from '../../base/step.js';

const defineStep = stepsIn(() => import('./step-code.js'));

export const writePrompts = defineStep('writePrompts', { version: 1, title: 'writing the prompts', quick: true });
export const fineTune = defineStep('fineTune', { version: 3, title: 'fine-tuning the generator', accelerated: always });
export const generate = defineStep('generate', { version: 5, title: 'generating', accelerated: always });
export const write = defineStep('write', { version: 1, title: 'writing', accelerated: always });

export const editRows = stepsIn(() => import('./edits.js'))('editRows', {
  version: 3,
  title: 'editing your rows',
  accelerated: ({ editor }) => Boolean(editor),
});
