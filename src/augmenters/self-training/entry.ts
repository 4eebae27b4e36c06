// Real texts without labels are the cheapest gain there is. A teacher labels them, and any model learns from that.
import type { Resolver } from '../../spec/option.js';
import type { Endpoint } from '../../spec/pretrained.js';
import type { Additions, ModelSpec } from '../../spec/run-spec.js';
import { defineStep } from '../../spec/step.js';
import { defineAugmenter, type Augmented, type Workflow } from '../entry.js';
import { askJudge, JUDGE_OPTIONS, judgeEndpoint, judgeTexts } from '../judge/judge.js';
import { namesAsRows } from '../label-names/entry.js';
import { tokensIn } from '../lambada/counts.js';
import { judgeEncoder, mentions, unlabelled } from '../options.js';
import { usualRule } from '../rules/entry.js';

const code = () => import('./steps.js');

const listTexts = defineStep({
  name: 'listTexts',
  version: 1,
  title: 'listing the unlabelled texts',
  quick: true,
  code: async () => (await code()).listTexts,
});

const labelTexts = defineStep({
  name: 'labelTexts',
  version: 1,
  title: 'labelling the unlabelled texts',
  code: async () => (await code()).labelTexts,
});

/** A tagger's steps are few, and its own sentences must not be lost among the teacher's. */
const MOST_SENTENCES = 400;

async function taught(
  workflow: Workflow,
  { judge, judgeEndpoint }: { judge: ModelSpec; judgeEndpoint?: Endpoint },
  additions: Additions,
  most?: number,
): Promise<Augmented> {
  const { step, train, sample, spec } = workflow;
  const teacher = await train(judge, additions);
  const pool = await step(listTexts, { unlabelled: sample.unlabelled!, most });
  const { use, ...judgement } = await judgeTexts(workflow, teacher, pool.texts, judgeEndpoint, { vectors: true });
  return {
    ...(await step(labelTexts, { task: spec.task, train: sample.train, ...judgement, names: additions.added })),
    use,
  };
}

function shared(most = Infinity) {
  return {
    summary: 'your unlabelled texts, labelled by a teacher',
    rank: 4,
    needsUnlabelled: true as const,
    settings: async (resolver: Resolver) => ({ judge: await resolver.teacher(), ...judgeEndpoint(resolver) }),
    cost(_: unknown, __: unknown, ___: unknown, pool: readonly string[] = []) {
      const tokens = tokensIn(pool.slice(0, most).map((text) => ({ text })));
      return { seconds: 0, added: tokens, judged: tokens, texts: Math.min(pool.length, most) };
    },
    steps: [listTexts, askJudge, labelTexts],
  };
}

const forLabels = defineAugmenter({
  ...shared(),
  tasks: ['classification', 'multi-label', 'joint'],
  control: 'label-names',
  options: { encoder: judgeEncoder, unlabelled, ...JUDGE_OPTIONS },
  run: async (workflow, settings) => taught(workflow, settings, { added: (await namesAsRows(workflow)).added }),
});

const forEntities = defineAugmenter({
  ...shared(MOST_SENTENCES),
  tasks: ['ner'],
  control: 'all',
  options: { encoder: judgeEncoder, mentions, unlabelled, ...JUDGE_OPTIONS },
  async run(workflow, settings) {
    const rule = usualRule(workflow.spec);
    return { ...(await taught(workflow, settings, { rule }, MOST_SENTENCES)), rule };
  },
});

export const selfTraining = [forLabels, forEntities];
