// Asks an endpoint some prompts. What was paid for is never asked for again.
import { sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { hashOf } from '../base/hash.js';
import type { Endpoint } from '../base/pretrained.js';
import type { StepContext } from '../base/step.js';
import { chatWith, unlessCapped, type Chat } from './chat.js';
import { keyOf, roleOf } from './endpoint.js';
import type { Reply } from './replies.js';
import { requestEach, type Use } from './use.js';

/** A chat within the cap of the step's command. What is stored needs no key, so that is looked for only when asking. */
export function chatIn({ settings, mayRequest }: StepContext, endpoint: Endpoint): Chat {
  let chat: Chat | undefined;
  return async (...asking) => (chat ??= chatWith(endpoint, keyOf(endpoint, settings), { mayRequest }))(...asking);
}

const isAllReasoning = (reply?: Reply) => reply && !reply.finished && !reply.refused && !reply.text.trim();

/**
 * One reply for each prompt, in order. It is undefined where a content filter refused, or the cap was reached. Equal
 * prompts get the same reply. The use is that of the new requests.
 */
export async function askEach(
  endpoint: Endpoint,
  prompts: readonly string[],
  context: StepContext,
): Promise<{ replies: (Reply | undefined)[] } & Use> {
  const chat = chatIn(context, endpoint);
  const distinct = [...new Set(prompts)];
  const replies = new Map<string, Reply | undefined>();
  const tokens: number[] = [];

  async function pay(prompt: string, topic: string): Promise<Reply | undefined> {
    const reply = await unlessCapped(chat(prompt, 1));
    if (!reply) return undefined;
    tokens.push(reply.tokens);
    await context.replies.save(topic, [['reply', reply]]);
    return reply;
  }

  await requestEach(distinct, async (prompt) => {
    const topic = hashOf([endpoint.url, endpoint.model, prompt]);
    const reply = (await context.replies.load<Reply>(topic)).get('reply') ?? (await pay(prompt, topic));
    replies.set(prompt, reply?.refused ? undefined : reply);
    context.job.progress(replies.size, distinct.length);
  });
  if (replies.size > 0 && [...replies.values()].every(isAllReasoning))
    throw new InputError(`${endpoint.url} spent all its tokens on reasoning. Name another --${roleOf(endpoint)}.`);
  return { replies: prompts.map((prompt) => replies.get(prompt)), requests: tokens.length, tokens: sum(tokens) };
}
