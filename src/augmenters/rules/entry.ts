// Dai & Adel, "An Analysis of Simple Data Augmentation for Named Entity Recognition", COLING 2020.
import type { BlobId } from '../../base/hash.js';
import { whole, yesOrNo } from '../../base/option-types.js';
import { stepsIn } from '../../base/step.js';
import { option, withDefault, type Fixed } from '../../models/option.js';
import { defineAugmenter, type Augmented, type AugmenterContext } from '../entry.js';
import { namesAsRows } from '../label-names/entry.js';
import { mentions, p } from '../options.js';
import type { Rule, RuleSettings } from '../spec.js';

/** Raise it when a change gives other sentences. */
const VERSION = 3;
const USUAL: RuleSettings = { p: 0.3, copies: 1 };

const OPTIONS = {
  p: withDefault(p, USUAL.p),
  copies: withDefault(
    {
      schema: whole(1, 100),
      value: 'n',
      help: `new sentences from each sentence, by each rule (default: ${USUAL.copies})`,
    },
    USUAL.copies,
  ),
  tune: option({ schema: yesOrNo, help: 'choose --p and --copies on the dev rows', only: 'run' }),
};

export const applyRule = stepsIn(() => import('./draw.js'))('applyRule', { version: 3, title: 'applying the rules' });

/** The settings that the paper tunes over. */
function tuningGrid(name: Rule['name']): RuleSettings[] {
  const counts = name === 'all' ? [1, 2, 3] : [1, 3, 6, 10];
  return [0.1, 0.3, 0.5, 0.7].flatMap((p) => counts.map((copies) => ({ p, copies })));
}

type Lists = Pick<Rule, 'mentions' | 'rejected'>;

export const ruleOf = (name: Rule['name'], { p, copies }: RuleSettings, { mentions, rejected }: Lists): Rule => ({
  ...{ name, version: VERSION, p, copies, rejected },
  mentions: name === 'mr' || name === 'all' ? mentions : undefined,
});

export const usualRule = (lists: Lists) => ruleOf('all', USUAL, lists);

async function apply(
  name: Rule['name'],
  context: AugmenterContext,
  settings: Fixed<typeof OPTIONS>,
  names?: BlobId,
): Promise<Augmented> {
  const { tune, spec } = context;
  // 1. Each token, mention or segment changes with probability p, for so many copies of each sentence.
  const rule = ruleOf(name, settings, spec);

  // 2. The tagger draws fresh copies at every epoch.
  if (!settings.tune) return { rule: { ...rule, names } };
  // 3. p and the number of copies are those with the best F1 on the dev rows.
  return tune(tuningGrid(name).map((each) => ({ rule: { ...ruleOf(name, each, spec), names } })));
}

function daiAdel(name: Rule['name'], summary: string) {
  const options: typeof OPTIONS = { ...OPTIONS, ...((name === 'mr' || name === 'all') && { mentions }) };
  const forEntities = defineAugmenter({
    summary,
    tasks: ['ner'],
    rank: name === 'all' ? 2 : 1,
    options,
    check: ({ tune, p, copies }, { hasDev }) => [
      Boolean(tune) && !hasDev && '--tune needs rows to tune on; give them with --dev',
      Boolean(tune) && (p ?? copies) !== undefined && '--tune chooses --p and --copies; leave those out',
    ],
    foreignNote: () =>
      name === 'sr' || name === 'all' ? 'Synonyms come from WordNet, which is English only.' : undefined,
    perModel: ({ tune }) => Boolean(tune),
    cost: ({ tune }) => ({ seconds: 0, added: 0, trainings: tune ? tuningGrid(name).length : 1 }),
    steps: [applyRule],
    run: (context, settings) => apply(name, context, settings),
  });
  // A copy keeps the label of its row, and the model learns the labels' names too.
  const withLabels = defineAugmenter({
    ...forEntities,
    tasks: ['joint'],
    control: 'label-names',
    // The other rules change the words that tell the label.
    rank: name === 'mr' ? 2.5 : -1,
    run: async (context, settings) => apply(name, context, settings, (await namesAsRows(context)).added),
  });
  return [forEntities, withLabels];
}

export const lwtr = daiAdel('lwtr', 'label-wise token replacement');
export const sr = daiAdel('sr', 'synonym replacement');
export const mr = daiAdel('mr', 'mention replacement');
export const sis = daiAdel('sis', 'shuffle within segments');
export const all = daiAdel('all', 'one sentence from each of the four rules');
