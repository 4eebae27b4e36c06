// Real texts without labels are the cheapest gain there is. A teacher labels them, and any model learns from that.
import { defineStep } from '../../spec/step.js';
import { defineAugmenter, type Workflow } from '../entry.js';
import { namesAsRows } from '../label-names/entry.js';
import { judgeEncoder, mentions, unlabelled } from '../options.js';
import { usualRule } from '../rules/entry.js';
import { tokensIn } from '../lambada/counts.js';
import type { Additions, ModelSpec } from '../../spec/run-spec.js';
import type { Resolver } from '../../spec/option.js';
import type { Example } from '../../data/example.js';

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
const USUAL_TEXTS = 2_000;

async function taught(
  { step, train, read, sample, spec }: Workflow,
  judge: ModelSpec,
  additions: Additions,
  most?: number,
) {
  const teacher = await train(judge, additions);
  const { texts } = await step(listTexts, { unlabelled: sample.unlabelled!, most });
  const judged = await read(teacher, texts, { vectors: true });
  return step(labelTexts, { task: spec.task, train: sample.train, texts, judged, names: additions.added });
}

function shared(texts: number) {
  return {
    summary: 'your unlabelled texts, labelled by a teacher',
    rank: 4,
    needsUnlabelled: true as const,
    settings: async (resolver: Resolver) => ({ judge: await resolver.teacher() }),
    cost(_: unknown, rows: readonly Example[]) {
      const tokens = (texts * tokensIn(rows)) / rows.length;
      return { seconds: 0, added: tokens, judged: tokens };
    },
    steps: [listTexts, labelTexts],
  };
}

const forLabels = defineAugmenter({
  ...shared(USUAL_TEXTS),
  tasks: ['classification', 'multi-label', 'joint'],
  control: 'label-names',
  options: { encoder: judgeEncoder, unlabelled },
  run: async (workflow, { judge }) => taught(workflow, judge, { added: (await namesAsRows(workflow)).added }),
});

const forEntities = defineAugmenter({
  ...shared(MOST_SENTENCES),
  tasks: ['ner'],
  control: 'all',
  options: { encoder: judgeEncoder, mentions, unlabelled },
  async run(workflow, { judge }) {
    const rule = usualRule(workflow.spec);
    return { ...(await taught(workflow, judge, { rule }, MOST_SENTENCES)), rule };
  },
});

export const selfTraining = [forLabels, forEntities];
