import { withDefault } from '../../models/option.js';
import { word } from '../../base/option-types.js';
import { stepsIn } from '../../base/step.js';
import { defineAugmenter } from '../entry.js';

const defineStep = stepsIn(() => import('./steps.js'));

const pickShort = defineStep('pickShort', { version: 1, title: 'picking short rows' });
const addCourtesy = defineStep('addCourtesy', { version: 1, title: 'adding a courtesy' });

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
