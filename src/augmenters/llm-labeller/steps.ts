import { groupBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { hashOf, type BlobId } from '../../base/hash.js';
import type { Endpoint } from '../../base/pretrained.js';
import type { StepContext } from '../../base/step.js';
import { labelsIn, USER, type Example } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import { NearestRows } from '../../inference/nearest-rows.js';
import { outputsFor, type Scorer } from '../../inference/outputs.js';
import { chatIn } from '../../llm/ask.js';
import { unlessCapped } from '../../llm/chat.js';
import { requestEach } from '../../llm/use.js';
import { saveOutputs } from '../../models/model.js';
import type { Logits } from '../entry.js';
import { loadLogits, loadNamed, loadSources, type Blobs, type NamedRows } from '../stored-rows.js';
import { batchesToLabel, Labeller } from './labeller.js';
import { OVERRULE } from './overrule.js';
import { instructionsFor, type Explained, type Guide, type LlmAnswer, type Shown } from './questions.js';

const EXAMPLES = { most: 3, characters: 200 };
/** A judge that has given no usable answer in this many requests will give none. */
const MOST_USELESS = 8;

const some = (texts: string[]) =>
  [...new Set(texts)].slice(0, EXAMPLES.most).map((text) => text.slice(0, EXAMPLES.characters));

/** The step has no encoder at hand, so shared terms decide which rows are near. */
const NO_ENCODER = { infer: () => Promise.resolve({}) } as unknown as Scorer;

const fingerprintOf = ({ text, label, labels, spans }: Shown) => hashOf([text, label, labels, spans]).slice(0, 12);

/**
 * The stored answers, by the hash of their text. A key may add the rows that the judge saw, after a colon. Such an answer
 * serves only where those are all training rows, as it would give away one that is held out.
 */
function answersFor(stored: Map<string, unknown>, rows: readonly Example[]): Map<string, LlmAnswer | null> {
  const own = new Set(rows.map(fingerprintOf));
  const isAllowed = (shown: string) => (stored.get(`:${shown}`) as string[]).every((row) => own.has(row));
  return new Map(
    [...stored].flatMap(([key, answer]) => {
      const [text, shown] = key.split(':');
      return text && (!shown || isAllowed(shown)) ? [[text, answer as LlmAnswer | null] as const] : [];
    }),
  );
}

/** A class that has a name gets no examples here, so that the instructions stay the same as the rows change. */
async function guideFor(blobs: Blobs, inputs: NamedRows & { task: TaskName }): Promise<Guide> {
  const { rows, names, given } = await loadNamed(blobs, inputs);
  const own = rows.filter(({ origin }) => origin === USER);
  const explained = (label: string): Explained =>
    names.has(label)
      ? { name: names.get(label), ...given.get(label) }
      : { examples: some(own.filter((row) => labelsIn([row]).includes(label)).map(({ text }) => text)) };
  const mentions = own.flatMap(({ text, spans = [] }) =>
    spans.map(({ start, end, type }) => ({ type, text: text.slice(start, end) })),
  );
  const types = Array.from(
    groupBy(mentions, ({ type }) => type),
    ([type, all]): [string, Explained] => [type, { ...given.get(type), examples: some(all.map(({ text }) => text)) }],
  );
  return {
    heads: TASKS[inputs.task].heads,
    labels: new Map(labelsIn(rows).map((label) => [label, explained(label)])),
    types: new Map(types),
  };
}

/**
 * Has the judge label the texts that it has not labelled before. The result has those that got an answer, with the
 * teacher's scores for them overruled by it, and apart from them the others.
 */
export async function askJudge(
  inputs: NamedRows & { task: TaskName; endpoint: Endpoint; texts: BlobId; taught: Logits },
  context: StepContext,
) {
  const { blobs, job, replies } = context;
  const guide = await guideFor(blobs, inputs);
  const texts = await blobs.getJson<Example[]>(inputs.texts);
  // If this has gone, the step starts over. That must happen before any request, or the requests go uncounted.
  const taught = await loadLogits(blobs, inputs.taught);
  const topic = hashOf([inputs.endpoint, instructionsFor(guide)]);
  const rows = (await loadSources<Example>(blobs, inputs.train)).filter(({ origin }) => origin === USER);
  const known = answersFor(await replies.load(topic), rows);
  const open = [...new Set(texts.map(({ text }) => text))].filter((text) => !known.has(hashOf(text)));
  const batches = batchesToLabel(open.map((text) => ({ text })));
  const labeller = new Labeller(chatIn(context, inputs.endpoint));
  const nearest = new NearestRows(rows, NO_ENCODER);
  const isOfUse = () => [...known.values()].some(Boolean);
  let isCapped = false;
  let done = 0;
  await requestEach(batches, async (batch) => {
    if (isCapped || (labeller.use.requests >= MOST_USELESS && !isOfUse())) return;
    const labelled = await unlessCapped(labeller.label(guide, batch, (text, count) => nearest.find(text, count)));
    isCapped ||= !labelled;
    if (!labelled) return;
    const answers = labelled.answers.map((answer, i) => [hashOf(batch[i].text), answer ?? null] as const);
    const shown = labelled.shown.map(fingerprintOf);
    const suffix = `:${hashOf(shown).slice(0, 12)}`;
    const entries = answers.map(([text, answer]): [string, unknown] => [text + suffix, answer]);
    // A reply with no answer at all says nothing of its texts, so a later run may ask again.
    if (labelled.answers.some(Boolean)) await replies.save(topic, [[suffix, shown], ...entries]);
    for (const [text, answer] of answers) known.set(text, answer);
    job.progress(++done, batches.length);
  });
  if (isCapped && !isOfUse())
    throw new InputError('The cap on requests was reached before the judge gave a label. Raise --max-requests.');
  if (texts.length > 0 && !isOfUse())
    throw new InputError(
      `${inputs.endpoint.url} gave no answer in the form that was asked for. Name a larger model with --judge-model.`,
    );

  const rulings = texts.map(({ text }) => known.get(hashOf(text)));
  const isAnswered = (i: number) => Boolean(rulings[i]) && rulings[i]!.label !== null;
  const answered = texts.filter((_, i) => isAnswered(i));
  const outputs = outputsFor(taught, texts, isAnswered);
  const given = rulings.filter((_, i) => isAnswered(i)) as LlmAnswer[];
  const scores = Object.assign(
    {},
    ...guide.heads.map((head) => OVERRULE[head](outputs, answered, given)),
  ) as typeof outputs.scores;
  return {
    texts: await blobs.putJson(answered),
    outputs: await blobs.put(saveOutputs({ ...outputs, scores })),
    unanswered: await blobs.putJson(texts.filter((_, i) => !isAnswered(i))),
    ...labeller.use,
  };
}
