// LAMBADA for entities. Rules can only reshuffle the mentions that the rows have, and this brings new ones.
import { sum } from '../../base/collections.js';
import { PRETRAINED } from '../../spec/pretrained.js';
import { always, defineStep } from '../../spec/step.js';
import { defineAugmenter } from '../entry.js';
import { askJudge, JUDGE_OPTIONS, judgeEndpoint, judgeTexts } from '../judge/judge.js';
import { expectedTokens } from '../lambada/counts.js';
import { askFrom, englishGenerator, generatingSeconds, tuneAndSample } from '../lambada/over-generate.js';
import { ask, fineTune, generate } from '../lambada/steps.js';
import { GENERATOR_OPTIONS, judgeEncoder, mentions, shareOfEffort, unlabelled } from '../options.js';
import { usualRule } from '../rules/entry.js';
import { sentenceCounts } from './counts.js';

const code = () => import('./steps.js');

const listMentions = defineStep({
  name: 'listMentions',
  version: 3,
  title: 'making up names',
  accelerated: always,
  code: async () => (await code()).listMentions,
});
const planSentences = defineStep({
  name: 'planSentences',
  version: 1,
  title: 'planning',
  quick: true,
  code: async () => (await code()).planSentences,
});
const gatherSentences = defineStep({
  name: 'gatherSentences',
  version: 2,
  title: 'screening',
  code: async () => (await code()).gatherSentences,
});
const filterSentences = defineStep({
  name: 'filterSentences',
  version: 2,
  title: 'filtering',
  code: async () => (await code()).filterSentences,
});

export const lambadaForEntities = defineAugmenter({
  summary: 'new names and sentences, tagged by a stronger judge',
  tasks: ['ner'],
  control: 'all',
  rank: 3,
  options: { ...GENERATOR_OPTIONS, encoder: judgeEncoder, mentions, unlabelled, ...JUDGE_OPTIONS },
  async settings(resolver) {
    const encoder = resolver.given.encoder ?? PRETRAINED.largeWords[resolver.english ? 'english' : 'multilingual'];
    return {
      ...shareOfEffort(resolver),
      ...judgeEndpoint(resolver),
      judge: await resolver.model('bert-crf', { encoder }),
    };
  },
  foreignNote: englishGenerator,
  cost(settings, rows) {
    const meanTokens = sum(rows.map(({ text }) => expectedTokens(text))) / rows.length;
    const tokens = (meanTokens * sum(Object.values(sentenceCounts(rows, settings.share)))) / 3;
    return {
      seconds: generatingSeconds(settings, rows, tokens),
      added: tokens / 2,
      judged: tokens,
      written: tokens / 3,
    };
  },
  steps: [listMentions, planSentences, fineTune, generate, ask, askJudge, gatherSentences, filterSentences],
  async run(workflow, settings) {
    const { step, train, sample, spec } = workflow;
    const { seed, unlabelled } = sample;
    const { generator } = settings;
    const known = { train: sample.train, listed: spec.mentions, seed };
    // 1. The pretrained generator makes up names. 2. Fine-tuned on inline tags, it writes whole sentences.
    // A model behind an endpoint is only shown tagged sentences, and asked for more.
    const invented = 'url' in generator ? undefined : (await step(listMentions, { ...known, generator })).mentions;
    const plan = await step(planSentences, { train: sample.train, share: settings.share });
    const { shards, losses, use } =
      'url' in generator
        ? await askFrom(workflow, generator, plan, plan.lines)
        : await tuneAndSample(workflow, generator, plan.lines, plan, settings.generatorEpochs);
    // 3. Known sentences get the new names. 4. A stronger tagger labels those, the written ones and the unlabelled ones.
    const found = await step(gatherSentences, { ...known, invented, shards, unlabelled, share: settings.share });
    const judge = await train(settings.judge, { rule: usualRule({ mentions: spec.mentions }) });
    const { texts, judged, ...asked } = await judgeTexts(workflow, judge, found.sentences, settings.judgeEndpoint);
    const { flawed, invented: names, written } = found;
    const kept = await step(filterSentences, { sentences: texts, flawed, judged, names, written });
    return { ...kept, losses, use: [...use, ...asked.use], rule: usualRule(spec) };
  },
});
