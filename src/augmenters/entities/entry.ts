// LAMBADA for entities. Rules can only reshuffle the mentions that the rows have, and this brings new ones.
import { sum } from '../../base/collections.js';
import { PRETRAINED } from '../../base/pretrained.js';
import { always, stepsIn } from '../../base/step.js';
import { defineAugmenter } from '../entry.js';
import { expectedTokens } from '../lambada/counts.js';
import { englishGenerator, generatingSeconds } from '../lambada/planning.js';
import { askJudge, JUDGE_OPTIONS, judgeEndpoint, labelTexts } from '../llm-labeller/entry.js';
import { GENERATOR_OPTIONS, mentions, shareOfEffort, teacherEncoder, unlabelled } from '../options.js';
import { usualRule } from '../rules/entry.js';
import { writeCandidates, WRITER_STEPS } from '../writers/index.js';
import { sentenceCounts } from './counts.js';

const defineStep = stepsIn(() => import('./steps.js'));

const listMentions = defineStep('listMentions', { version: 3, title: 'making up names', accelerated: always });
const planSentences = defineStep('planSentences', { version: 1, title: 'planning', quick: true });
const gatherSentences = defineStep('gatherSentences', { version: 2, title: 'screening' });
const filterSentences = defineStep('filterSentences', { version: 2, title: 'filtering' });

export const lambadaForEntities = defineAugmenter({
  summary: 'new names and sentences, tagged by a stronger judge',
  tasks: ['ner'],
  control: 'all',
  rank: 3,
  options: { ...GENERATOR_OPTIONS, encoder: teacherEncoder, mentions, unlabelled, ...JUDGE_OPTIONS },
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
  steps: [listMentions, planSentences, ...WRITER_STEPS, askJudge, gatherSentences, filterSentences],
  async run(context, settings) {
    const { step, train, sample, spec } = context;
    const { seed, unlabelled } = sample;
    const { generator } = settings;
    const known = { train: sample.train, listed: spec.mentions, seed };
    // 1. The pretrained generator makes up names. 2. Fine-tuned on inline tags, it writes whole sentences.
    // A model behind an endpoint is only shown tagged sentences, and asked for more.
    const invented = 'url' in generator ? undefined : (await step(listMentions, { ...known, generator })).mentions;
    const plan = await step(planSentences, { train: sample.train, share: settings.share });
    const { shards, losses, use } = await writeCandidates(context, { ...settings, plan, lines: plan.lines });
    // 3. Known sentences get the new names. 4. A stronger tagger labels those, the written ones and the unlabelled ones.
    const found = await step(gatherSentences, { ...known, invented, shards, unlabelled, share: settings.share });
    const judge = await train(settings.judge, { rule: usualRule({ mentions: spec.mentions }) });
    const { texts, logits, ...asked } = await labelTexts(context, judge, found.sentences, settings.judgeEndpoint);
    const { rejected, invented: names, written } = found;
    const kept = await step(filterSentences, { sentences: texts, rejected, logits, names, written });
    return { ...kept, losses, use: [...use, ...asked.use], rule: usualRule(spec) };
  },
});
