// What labels new texts: a teacher trained on the user's rows, and above it a language model if `--judge` names one.
import type { BlobId } from '../../base/hash.js';
import { word } from '../../base/option-types.js';
import type { Endpoint } from '../../base/pretrained.js';
import { stepsIn } from '../../base/step.js';
import { namesIn, type Example } from '../../data/example.js';
import { endpointOf } from '../../llm/endpoint.js';
import type { Asked, Use } from '../../llm/use.js';
import { option, type Resolver } from '../../models/option.js';
import type { Trained } from '../../models/spec.js';
import type { AugmenterContext, Logits } from '../entry.js';
import { modelOrAddress } from '../options.js';

/** A spec's `judge` is the teacher, and `judgeEndpoint` has these two. */
const nothing = (): unknown => undefined;

export const JUDGE_OPTIONS = {
  judge: option({
    schema: modelOrAddress('TENFOLD_JUDGE_KEY'),
    value: 'model',
    help: 'PROVIDER:MODEL or an OpenAI-compatible address, which labels the unlabelled and the generated texts',
    resolve: nothing,
  }),
  judgeModel: option({
    schema: word,
    value: 'name',
    help: 'the model to ask for at the address of --judge',
    resolve: nothing,
  }),
};

export function judgeEndpoint({ given, refuse }: Resolver): { judgeEndpoint?: Endpoint } {
  const { judge, judgeModel } = given as { judge?: string; judgeModel?: string };
  if (judge === undefined && judgeModel === undefined) return {};
  if (judge === undefined) return refuse('--judge-model needs --judge, an address such as https://host/v1');
  const found = endpointOf(judge, judgeModel, 'judge');
  return { judgeEndpoint: found ?? refuse('--judge takes PROVIDER:MODEL, or an address such as https://host/v1') };
}

export const askJudge = stepsIn(() => import('./steps.js'))('askJudge', { version: 2, title: 'asking the judge' });

export interface LabelledTexts {
  /** The texts that were labelled, and the scores for them. */
  texts: BlobId;
  logits: Logits;
  /** Only if a language model was asked: the texts that it gave no label, and what that took. */
  unanswered?: BlobId;
  use: Asked[];
}

export async function labelTexts(
  { step, infer, spec, sample }: AugmenterContext,
  teacher: Trained,
  texts: BlobId,
  endpoint?: Endpoint,
  extras?: { vectors: true },
): Promise<LabelledTexts> {
  const taught = await infer(teacher, texts, extras);
  if (!endpoint) return { texts, logits: taught, use: [] };
  const asked = await step(askJudge, {
    task: spec.task,
    train: sample.train,
    names: spec.names,
    endpoint,
    texts,
    taught,
  });
  const logits = { model: { name: teacher.model.name }, outputs: [asked.outputs] };
  return {
    texts: asked.texts,
    logits,
    unanswered: asked.unanswered,
    use: [{ id: asked.outputs, requests: asked.requests, tokens: asked.tokens }],
  };
}

/** The most that one request asks about. */
export const BATCH = { texts: 20, tokens: 2_000 };

/** The labelled rows that a prompt shows: the nearest to each text, and no fewer than `aPrompt`. */
export const NEAREST = { aText: 3, aPrompt: 10, characters: 500 };

const TOKENS = { instructions: 70, aName: 12, aLine: 20 };

/** About what it takes to have `count` texts judged, which have so many tokens together. */
export function judgingUse(rows: readonly Example[], count: number, tokens: number): Use {
  const requests = Math.ceil(Math.max(count / BATCH.texts, tokens / BATCH.tokens));
  const instructions = TOKENS.instructions + TOKENS.aName * new Set(rows.flatMap(namesIn)).size;
  const shown = Math.min(NEAREST.aText * count, requests * rows.length);
  const aShown = TOKENS.aName + Math.min(tokens / count || 0, NEAREST.characters / 4);
  return { requests, tokens: requests * instructions + shown * aShown + count * TOKENS.aLine + tokens };
}
