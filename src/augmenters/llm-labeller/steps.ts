import { groupBy, sum } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { hashOf, type BlobId } from '../../base/hash.js';
import type { Endpoint } from '../../base/pretrained.js';
import type { StepContext } from '../../base/step.js';
import { labelsIn, USER, type Example } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import { outputsFor } from '../../inference/outputs.js';
import { chatIn } from '../../llm/ask.js';
import { unlessCapped } from '../../llm/chat.js';
import { requestEach, roughTokens } from '../../llm/use.js';
import { saveOutputs } from '../../models/model.js';
import { batchesOf } from '../../nn/packing.js';
import type { Logits } from '../entry.js';
import { loadLogits, loadNamed, type Blobs, type NamedRows } from '../stored-rows.js';
import { BATCH } from './entry.js';
import { OVERRULE } from './overrule.js';
import {
  answersIn,
  instructionsFor,
  promptFor,
  schemaFor,
  type Explained,
  type Guide,
  type LlmAnswer,
} from './questions.js';

const EXAMPLES = { most: 3, characters: 200 };
/** A judge that has given no usable answer in this many requests will give none. */
const MOST_USELESS = 8;

const some = (texts: string[]) =>
  [...new Set(texts)].slice(0, EXAMPLES.most).map((text) => text.slice(0, EXAMPLES.characters));

/** A class that has a name gets no examples, so that all folds and seeds ask the same question and share its answer. */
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
  const known = await replies.load<LlmAnswer | null>(topic);
  const open = [...new Set(texts.map(({ text }) => text))].filter((text) => !known.has(hashOf(text)));
  const batches = batchesOf(open, (text) => Math.max(roughTokens(text), BATCH.tokens / BATCH.texts), BATCH.tokens);
  const chat = chatIn(context, inputs.endpoint);
  const tokens: number[] = [];
  const isOfUse = () => [...known.values()].some(Boolean);
  let needsSchema = false;
  let isCapped = false;
  let done = 0;
  /** A small model keeps to the form only if its server holds it to a schema. */
  async function ask(rows: { text: string }[]): Promise<(LlmAnswer | undefined)[]> {
    const schema = needsSchema ? schemaFor(guide, rows.length) : undefined;
    const reply = await chat(promptFor(guide, rows), 1, schema);
    tokens.push(reply.tokens);
    const rulings = answersIn(reply.text, guide, rows);
    if (schema || reply.refused || rulings.some(Boolean)) return rulings;
    needsSchema = true;
    return ask(rows);
  }
  await requestEach(batches, async (batch) => {
    if (tokens.length >= MOST_USELESS && !isOfUse()) return;
    const rulings = await unlessCapped(ask(batch.map((text) => ({ text }))));
    isCapped ||= !rulings;
    if (!rulings) return;
    const entries = rulings.map((ruling, i): [string, LlmAnswer | null] => [hashOf(batch[i]), ruling ?? null]);
    // A reply with no answer at all says nothing of its texts, so a later run may ask again.
    if (entries.some(([, ruling]) => ruling)) await replies.save(topic, entries);
    for (const [hash, ruling] of entries) known.set(hash, ruling);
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
    requests: tokens.length,
    tokens: sum(tokens),
  };
}
