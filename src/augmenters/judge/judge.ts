// What labels new texts: a teacher trained on the user's rows, and above it a language model if `--judge` names one.

import { address, word } from '../../spec/option-types.js';
import { option, type Resolver } from '../../spec/option.js';
import type { Endpoint } from '../../spec/pretrained.js';
import type { Asked, BlobId, Trained } from '../../spec/run-spec.js';
import { defineStep } from '../../spec/step.js';
import type { Reading, Workflow } from '../entry.js';

/** A spec's `judge` is the teacher, and `judgeEndpoint` has these two. */
const nothing = (): unknown => undefined;

export const JUDGE_OPTIONS = {
  judge: option({
    schema: address('TENFOLD_JUDGE_KEY'),
    value: 'url',
    help: 'an OpenAI-compatible address, whose model labels the unlabelled and the generated texts',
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
  const { judge: url, judgeModel: model } = given as { judge?: string; judgeModel?: string };
  if (url === undefined && model !== undefined)
    refuse('--judge-model needs --judge, an address such as https://host/v1');
  return url === undefined ? {} : { judgeEndpoint: { url, model, role: 'judge' } };
}

export const askJudge = defineStep({
  name: 'askJudge',
  version: 1,
  title: 'asking the judge',
  code: async () => (await import('./steps.js')).askJudge,
});

export interface Judgement {
  /** The texts that were labelled, and the scores for them. */
  texts: BlobId;
  judged: Reading;
  /** Only if a language model was asked: the texts that it gave no label, and what that took. */
  unanswered?: BlobId;
  use: Asked[];
}

export async function judgeTexts(
  { step, read, spec, sample }: Workflow,
  teacher: Trained,
  texts: BlobId,
  endpoint?: Endpoint,
  extras?: { vectors: true },
): Promise<Judgement> {
  const taught = await read(teacher, texts, extras);
  if (!endpoint) return { texts, judged: taught, use: [] };
  const asked = await step(askJudge, {
    task: spec.task,
    train: sample.train,
    names: spec.names,
    endpoint,
    texts,
    taught,
  });
  const judged = { model: { name: teacher.model.name }, outputs: [asked.outputs] };
  return {
    texts: asked.texts,
    judged,
    unanswered: asked.unanswered,
    use: [{ id: asked.outputs, requests: asked.requests, tokens: asked.tokens }],
  };
}
