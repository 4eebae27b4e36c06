import { withDefault } from '../../spec/option.js';
import { word } from '../../spec/option-types.js';
import { defineStep } from '../../spec/step.js';
import { defineAugmenter } from '../entry.js';

const code = () => import('./steps.js');

const pickShort = defineStep({
  name: 'pickShort',
  version: 1,
  title: 'picking short rows',
  code: async () => (await code()).pickShort,
});

const addCourtesy = defineStep({
  name: 'addCourtesy',
  version: 1,
  title: 'adding a courtesy',
  code: async () => (await code()).addCourtesy,
});

export const polite = defineAugmenter({
  summary: 'short rows again, with a courtesy',
  tasks: ['classification'],
  rank: -1,
  options: { courtesy: withDefault({ schema: word, value: 'word', help: 'what polite adds' }, 'thanks') },
  cost: () => ({ seconds: 0, added: 0 }),
  steps: [pickShort, addCourtesy],
  async run({ step, sample }, { courtesy }) {
    const { short } = await step(pickShort, { train: sample.train });
    return step(addCourtesy, { short, courtesy });
  },
});
