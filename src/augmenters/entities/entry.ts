// LAMBADA for entities. Rules can only reshuffle the mentions that the rows have, and this brings new ones.
import { sum } from '../../base/collections.js';
import { DEFAULT_GENERATOR } from '../../base/pretrained.js';
import { always, stepsIn } from '../../base/step.js';
import type { Resolver } from '../../models/option.js';
import { defineAugmenter } from '../entry.js';
import { expectedTokens } from '../lambada/counts.js';
import { englishGenerator, generatingSeconds } from '../lambada/planning.js';
import { isLarge, LARGE_MODEL_STEPS, largeModelCost, learnFromLargeModel } from '../large-model/recipe.js';
import { askJudge, JUDGE_OPTIONS, judgeEndpoint, labelTexts } from '../llm-labeller/entry.js';
import { generatorOrFileOptions, mentions, perClass, shareOfEffort, teacherEncoder, unlabelled } from '../options.js';
import { usualRule } from '../rules/entry.js';
import { writeCandidates, WRITER_STEPS } from '../writers/index.js';
import { sentenceCounts } from './counts.js';

const defineStep = stepsIn(() => import('./steps.js'));

const listMentions = defineStep('listMentions', { version: 3, title: 'making up names', accelerated: always });
const planSentences = defineStep('planSentences', { version: 1, title: 'planning', quick: true });
const gatherSentences = defineStep('gatherSentences', { version: 2, title: 'screening' });
const filterSentences = defineStep('filterSentences', { version: 2, title: 'filtering' });

export const lambadaForEntities = defineAugmenter({
  summary: 'new names and sentences, which their writer or a teacher tags',
  tasks: ['ner'],
  control: 'all',
  rank: 3,
  options: {
    perClass,
    ...generatorOrFileOptions(DEFAULT_GENERATOR),
    encoder: teacherEncoder,
    mentions,
    unlabelled,
    ...JUDGE_OPTIONS,
  },
  async settings(resolver: Resolver) {
    return { ...shareOfEffort(resolver), ...judgeEndpoint(resolver), judge: await resolver.teacher() };
  },
  foreignNote: englishGenerator,
  cost(settings, rows, given, pool) {
    const { generator, share } = settings;
    if (isLarge(generator)) return largeModelCost({ generator, share }, rows, given.perClass, pool);
    const meanTokens = sum(rows.map(({ text }) => expectedTokens(text))) / rows.length;
    const tokens = (meanTokens * sum(Object.values(sentenceCounts(rows, settings.share)))) / 3;
    return {
      seconds: generatingSeconds({ ...settings, generator }, rows, tokens),
      added: tokens / 2,
      judged: tokens,
    };
  },
  steps: [
    listMentions,
    planSentences,
    ...WRITER_STEPS,
    askJudge,
    gatherSentences,
    filterSentences,
    ...LARGE_MODEL_STEPS,
  ],
  async run(context, settings) {
    const { step, train, sample, spec } = context;
    const { seed, unlabelled } = sample;
    const { generator } = settings;
    if (isLarge(generator)) return learnFromLargeModel(context, { ...settings, generator }, { rule: usualRule(spec) });
    const known = { train: sample.train, listed: spec.mentions, seed };
    // 1. The pretrained generator makes up names. 2. Fine-tuned on inline tags, it writes whole sentences.
    const { mentions: invented } = await step(listMentions, { ...known, generator });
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
