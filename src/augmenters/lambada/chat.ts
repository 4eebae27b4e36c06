// The chat completions of an OpenAI-compatible server.
import { z } from 'zod';
import { secretFor, type EndpointKey } from '../../base/endpoint-key.js';
import { errorCode, ExplainedError, InputError } from '../../base/errors.js';
import { proxiedFetch } from '../../base/proxy.js';
import { retryRequest, TransientError, transientStatus } from '../../base/retry.js';
import { tryParse } from '../../data/formats/printed.js';
import { quoted } from '../../data/printable.js';
import type { Endpoint } from '../../spec/pretrained.js';

const PATIENCE = { tries: 5, timeoutMs: 180_000, firstPauseMs: 1_000 };
/** Ends the reply of a model that repeats itself, and leaves room for one that reasons first. */
const MOST_TOKENS = 4_096;

const REPLY = z.object({
  choices: z
    .array(z.object({ message: z.object({ content: z.string() }), finish_reason: z.unknown().optional() }))
    .min(1),
});
const REFUSAL = z.object({ error: z.object({ message: z.string() }) });

export interface Reply {
  text: string;
  /** False if the server cut it off. */
  finished: boolean;
}

export type Chat = (prompt: string, seed: number) => Promise<Reply>;

/** Throws unless the address is valid, and the key, if it is for that address, can go there safely. */
export function assertSafe({ url }: Endpoint, key?: EndpointKey): void {
  if (!URL.canParse(url)) throw new InputError('--generator is not a valid address, such as https://host/v1');
  secretFor(key, url);
}

export function chatWith(endpoint: Endpoint, ownKey?: EndpointKey, { timeoutMs, ...patience } = PATIENCE): Chat {
  assertSafe(endpoint);
  const url = `${endpoint.url.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
  const key = secretFor(ownKey, url);
  const withoutKey = (text: string) => (key ? text.replaceAll(key, '[key]') : text);
  const variables = ownKey?.variables ?? 'TENFOLD_GENERATOR';
  // Some servers quote a part of the key that they refuse, so their words are left out.
  const refusal = (status: number) =>
    key
      ? `${url} refused the key (${status}). Check ${variables}_KEY.`
      : `${url} asks for a key (${status}). Where the work runs, set ${variables}_KEY, and ${variables}_URL to that address.`;

  async function attempt(body: string): Promise<Reply> {
    let response: Response;
    let json: unknown;
    try {
      const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
      response = await proxiedFetch(url, {
        method: 'POST',
        headers,
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(timeoutMs),
      });
      json = tryParse(await response.text());
    } catch (error) {
      if (error instanceof InputError) throw error;
      const { name, cause } = error as Error;
      throw new TransientError(
        name === 'TimeoutError' ? 'it did not answer in time' : `it cannot be reached (${errorCode(cause) ?? name})`,
      );
    }
    const { status } = response;
    const transient = transientStatus(response);
    if (transient) throw transient;
    if (status === 401 || status === 403) throw new InputError(refusal(status));
    if (!response.ok) {
      const reason = REFUSAL.safeParse(json).data?.error.message;
      const detail = reason ? `: ${quoted(withoutKey(reason))}` : '';
      throw new InputError(`${url} answered with status ${status}${detail}. Check --generator and --generator-model.`);
    }
    const choice = REPLY.safeParse(json).data?.choices[0];
    if (!choice) throw new TransientError('its reply was not a chat completion');
    return { text: withoutKey(choice.message.content), finished: choice.finish_reason !== 'length' };
  }

  return async (prompt, seed) => {
    const body = JSON.stringify({
      model: endpoint.model,
      messages: [{ role: 'user', content: prompt }],
      seed,
      max_completion_tokens: MOST_TOKENS,
    });
    try {
      return await retryRequest(() => attempt(body), patience);
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      throw new ExplainedError(`${url} failed ${patience.tries} times; the last time ${error.message}.`);
    }
  };
}
