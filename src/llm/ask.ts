// Asks an endpoint some prompts. What was paid for is never asked for again.
import { sum } from '../base/collections.js';
import { hashOf } from '../base/hash.js';
import type { Endpoint } from '../base/pretrained.js';
import type { StepContext } from '../base/step.js';
import { chatWith, roleOf } from './chat.js';
import type { Reply } from './replies.js';
import { requestEach, type Use } from './use.js';

/**
 * One reply for each prompt, in order. It is undefined where a content filter refused, or the cap was reached. Equal
 * prompts get the same reply. The use is that of the new requests.
 */
export async function askEach(
  endpoint: Endpoint,
  prompts: readonly string[],
  { settings, job, replies: store }: StepContext,
): Promise<{ replies: (Reply | undefined)[] } & Use> {
  const chat = chatWith(endpoint, settings[`${roleOf(endpoint)}Key`]);
  const distinct = [...new Set(prompts)];
  const replies = new Map<string, Reply | undefined>();
  const tokens: number[] = [];
  await requestEach(distinct, async (prompt) => {
    const topic = hashOf([endpoint, prompt]);
    let reply = (await store.load<Reply>(topic)).get('reply');
    if (!reply) {
      reply = await chat(prompt, 1);
      tokens.push(reply.tokens!);
      await store.save(topic, [['reply', reply]]);
    }
    job.progress(replies.set(prompt, reply).size, distinct.length);
  });
  return { replies: prompts.map((prompt) => replies.get(prompt)), requests: tokens.length, tokens: sum(tokens) };
}
