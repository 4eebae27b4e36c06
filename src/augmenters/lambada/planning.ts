import { sum } from '../../base/collections.js';
import type { Example } from '../../data/example.js';
import type { Fixed, Given } from '../../models/option.js';
import type { Estimate } from '../entry.js';
import { writingUse } from '../large-model/counts.js';
import { isLarge } from '../large-model/recipe.js';
import { GENERATOR_OPTIONS, perClass, shareOfEffort } from '../options.js';
import { WRITER_STEPS } from '../writers/index.js';
import { EPOCH_TOKENS, EPOCHS } from '../writers/passages.js';
import { checkCounts, expectedTokens, tokensIn, wantedCounts } from './counts.js';
import { filter, planGeneration, screen } from './steps.js';

// What the variants of LAMBADA declare alike: their options, their steps and their cost.

const TOKENS_A_SECOND = { fineTuning: 800, sampling: 1_400 };

export type Generating = Pick<Fixed<typeof GENERATOR_OPTIONS>, 'generator' | 'generatorEpochs'>;

/** The seconds to fine-tune a generator on the rows, and to sample this many tokens. */
export function generatingSeconds(
  { generator, generatorEpochs }: Generating,
  rows: readonly Example[],
  tokens: number,
) {
  const own = tokensIn(rows);
  const tuned = isLarge(generator) ? 0 : generatorEpochs ? generatorEpochs * own : EPOCHS * Math.min(own, EPOCH_TOKENS);
  return 8 + tuned / TOKENS_A_SECOND.fineTuning + tokens / TOKENS_A_SECOND.sampling;
}

export const englishGenerator = ({ generator }: { generator?: string }) =>
  generator
    ? undefined
    : 'The default generator knows English only. It can recombine the words of your rows, but it cannot write new, ' +
      'fluent ones, and some of its rows may be English or nonsense. For better rows, give a --generator that knows the language.';

type Counted = Given<{ perClass: typeof perClass }>;

/** The parts of an entry that makes `oversampling` candidates for each row that a class wants. */
export function counting(oversampling: number) {
  return {
    options: { perClass },
    settings: shareOfEffort,
    check: (given: Counted, { rows }: { rows: readonly Example[] }) => checkCounts(rows, oversampling, given.perClass),
    cost({ share }: { share?: number }, rows: readonly Example[], given: Counted): Estimate {
      const meanTokens = sum(rows.map(({ text }) => expectedTokens(text))) / rows.length;
      const added = meanTokens * sum(wantedCounts(rows, oversampling, given.perClass, share).values());
      return { seconds: 0, added };
    },
  };
}

/** The same for an entry that has a generator write them, and a model judge them. */
export function generating(oversampling: number) {
  const counted = counting(oversampling);
  return {
    ...counted,
    options: { perClass, ...GENERATOR_OPTIONS },
    foreignNote: englishGenerator,
    steps: [planGeneration, ...WRITER_STEPS, screen, filter],
    cost(settings: Generating & { share?: number }, rows: readonly Example[], given: Counted): Estimate {
      const { added } = counted.cost(settings, rows, given);
      return {
        seconds: generatingSeconds(settings, rows, oversampling * added),
        added,
        judged: oversampling * added,
        writing:
          'url' in settings.generator
            ? writingUse(
                Array.from(wantedCounts(rows, oversampling, given.perClass, settings.share), ([label, count]) => ({
                  label,
                  count: oversampling * count,
                })),
                rows,
                false,
              )
            : undefined,
      };
    },
  };
}
