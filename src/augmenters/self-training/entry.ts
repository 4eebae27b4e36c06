// Real texts without labels are the cheapest gain there is. A teacher labels them, and any model learns from that.
import type { BlobId } from '../../base/hash.js';
import type { Endpoint } from '../../base/pretrained.js';
import { stepsIn } from '../../base/step.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Resolver } from '../../models/option.js';
import type { ModelSpec } from '../../models/spec.js';
import { defineAugmenter, type Augmented, type AugmenterContext } from '../entry.js';
import { namesAsRows } from '../label-names/entry.js';
import { tokensIn } from '../lambada/counts.js';
import { askJudge, JUDGE_OPTIONS, judgeEndpoint, labelTexts } from '../llm-labeller/entry.js';
import { mentions, teacherEncoder, unlabelled } from '../options.js';
import { usualRule } from '../rules/entry.js';
import type { Additions } from '../spec.js';

const defineStep = stepsIn(() => import('./steps.js'));

const listTexts = defineStep('listTexts', { version: 1, title: 'listing the unlabelled texts', quick: true });
const teachTexts = defineStep('teachTexts', { version: 1, title: 'labelling the unlabelled texts' });

/** A tagger's steps are few, and its own sentences must not be lost among the teacher's. */
const MOST_SENTENCES = 400;

const mostTextsFor = (task: TaskName) => (task === 'ner' ? MOST_SENTENCES : undefined);

export const SELF_TRAINING_STEPS = [listTexts, teachTexts];

/** The `additions`, and the unlabelled texts as labelled by a teacher that learnt from those. `account` is theirs. */
export async function selfTrain(
  context: AugmenterContext,
  { judge, judgeEndpoint }: { judge: ModelSpec; judgeEndpoint?: Endpoint },
  additions: Additions,
  account?: BlobId,
): Promise<Augmented> {
  const { step, train, sample, spec } = context;
  const teacher = await train(judge, additions);
  const pool = await step(listTexts, { unlabelled: sample.unlabelled!, most: mostTextsFor(spec.task) });
  const { use, ...judgement } = await labelTexts(context, teacher, pool.texts, judgeEndpoint, { vectors: true });
  return {
    ...(await step(teachTexts, {
      task: spec.task,
      train: sample.train,
      ...judgement,
      names: additions.added,
      account,
    })),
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
    steps: [...SELF_TRAINING_STEPS, askJudge],
  };
}

const forLabels = defineAugmenter({
  ...shared(),
  tasks: ['classification', 'multi-label', 'joint'],
  control: 'label-names',
  options: { encoder: teacherEncoder, unlabelled, ...JUDGE_OPTIONS },
  run: async (context, settings) => selfTrain(context, settings, { added: (await namesAsRows(context)).added }),
});

const forEntities = defineAugmenter({
  ...shared(MOST_SENTENCES),
  tasks: ['ner'],
  control: 'all',
  options: { encoder: teacherEncoder, mentions, unlabelled, ...JUDGE_OPTIONS },
  async run(context, settings) {
    const rule = usualRule(context.spec);
    return { ...(await selfTrain(context, settings, { rule })), rule };
  },
});

export const selfTraining = [forLabels, forEntities];
