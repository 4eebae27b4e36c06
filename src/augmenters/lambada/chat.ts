// The chat completions of an OpenAI-compatible server.
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { errorCode, InputError } from '../../base/errors.js';
import { tryParse } from '../../data/formats/json-records.js';
import { quoted } from '../../data/printable.js';
import type { Endpoint } from '../../spec/pretrained.js';

export interface Patience {
  tries: number;
  timeoutMs: number;
  /** It doubles at each try, unless the server names a time. */
  firstPauseMs: number;
}

const PATIENCE: Patience = { tries: 5, timeoutMs: 180_000, firstPauseMs: 1_000 };
const LONGEST_PAUSE_MS = 60_000;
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

/** Throws unless the key can go to the address safely. */
export function assertSafe({ url }: Endpoint, key?: string): void {
  if (!URL.canParse(url)) throw new InputError('--generator is not a valid address, such as https://host/v1');
  if (key && !/^[!-~]+$/.test(key)) throw new InputError('TENFOLD_GENERATOR_KEY has a space or an unusual character.');
  const { protocol, hostname } = new URL(url);
  if (!key || protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) return;
  throw new InputError(`TENFOLD_GENERATOR_KEY would go to ${hostname} unencrypted. Use https, or unset the key.`);
}

export function chatWith(endpoint: Endpoint, key?: string, { tries, timeoutMs, firstPauseMs } = PATIENCE): Chat {
  assertSafe(endpoint, key);
  const url = `${endpoint.url.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
  const withoutKey = (text: string) => (key ? text.replaceAll(key, '[key]') : text);

  /** A reply, or why another try may give one. */
  async function attempt(body: string): Promise<Reply | { fault: string; pauseMs?: number }> {
    let response: Response;
    let json: unknown;
    try {
      const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
      response = await fetch(url, {
        method: 'POST',
        headers,
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(timeoutMs),
      });
      json = tryParse(await response.text());
    } catch (error) {
      const { name, cause } = error as Error;
      return {
        fault:
          name === 'TimeoutError' ? 'it did not answer in time' : `it cannot be reached (${errorCode(cause) ?? name})`,
      };
    }
    const { status } = response;
    if (status === 408 || status === 429 || status >= 500) {
      return {
        fault: `it answered with status ${status}`,
        pauseMs: 1000 * Number(response.headers.get('retry-after')),
      };
    }
    // Some servers quote a part of the key that they refuse.
    if (status === 401 || status === 403)
      throw new InputError(`${url} refused the key (${status}). Check TENFOLD_GENERATOR_KEY.`);
    if (!response.ok) {
      const reason = REFUSAL.safeParse(json).data?.error.message;
      const detail = reason ? `: ${quoted(withoutKey(reason))}` : '';
      throw new InputError(`${url} answered with status ${status}${detail}. Check --generator and --generator-model.`);
    }
    const choice = REPLY.safeParse(json).data?.choices[0];
    if (!choice) return { fault: 'its reply was not a chat completion' };
    return { text: withoutKey(choice.message.content), finished: choice.finish_reason !== 'length' };
  }

  return async (prompt, seed) => {
    const body = JSON.stringify({
      model: endpoint.model,
      messages: [{ role: 'user', content: prompt }],
      seed,
      max_completion_tokens: MOST_TOKENS,
    });
    for (let tried = 1; ; tried++) {
      const result = await attempt(body);
      if (!('fault' in result)) return result;
      if (tried === tries) throw new Error(`${url} failed ${tries} times; the last time ${result.fault}.`);
      await setTimeout(Math.min(result.pauseMs || firstPauseMs * 2 ** (tried - 1), LONGEST_PAUSE_MS));
    }
  };
}
