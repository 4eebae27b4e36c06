// The chat completions of an OpenAI-compatible server.
import { secretFor, type EndpointKey } from '../base/endpoint-key.js';
import { errorCode, ExplainedError, InputError } from '../base/errors.js';
import { proxiedFetch } from '../base/proxy.js';
import { retryRequest, TransientError, transientStatus } from '../base/retry.js';
import { tryParse } from '../formats/codecs/printed.js';
import { printable } from '../base/messages.js';
import type { Endpoint } from '../base/pretrained.js';
import { dialectAfter, fieldsIn, USUAL_DIALECT } from './dialect.js';
import { explanationIn, replyIn, type Reply } from './replies.js';
import { roughTokens } from './use.js';

const PATIENCE = { tries: 5, timeoutMs: 180_000, firstPauseMs: 1_000 };
const LONGEST_EXPLANATION = 400;

/** A server that can will hold its reply to the JSON Schema. */
export type Chat = (prompt: string, seed: number, schema?: object) => Promise<Required<Reply>>;

export const roleOf = ({ role }: Endpoint) => role ?? 'generator';

/** Throws unless the address is valid, and the key, if it is for that address, can go there safely. */
export function assertSafe(endpoint: Endpoint, key?: EndpointKey): void {
  if (!URL.canParse(endpoint.url))
    throw new InputError(`--${roleOf(endpoint)} is not a valid address, such as https://host/v1`);
  secretFor(key, endpoint.url);
}

export function chatWith(endpoint: Endpoint, ownKey?: EndpointKey, { timeoutMs, ...patience } = PATIENCE): Chat {
  assertSafe(endpoint);
  const address = new URL(endpoint.url);
  address.pathname = `${address.pathname.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
  const url = address.href;
  const key = secretFor(ownKey, url);
  const withoutKey = (text: string) => (key ? text.replaceAll(key, '[key]') : text);
  const role = roleOf(endpoint);
  const variables = `TENFOLD_${role.toUpperCase()}`;
  // Azure's versioned API takes its key in a header of its own.
  const credentials = address.searchParams.has('api-version')
    ? { 'api-key': key! }
    : { authorization: `Bearer ${key}` };
  let dialect = USUAL_DIALECT;

  async function post(request: object): Promise<{ response: Response; body: string }> {
    try {
      const response = await proxiedFetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && credentials) } as Record<string, string>,
        body: JSON.stringify(request),
        redirect: 'manual',
        signal: AbortSignal.timeout(timeoutMs),
      });
      return { response, body: withoutKey(await response.text()) };
    } catch (error) {
      if (error instanceof InputError) throw error;
      const { name, cause } = error as Error;
      throw new TransientError(
        name === 'TimeoutError' ? 'it did not answer in time' : `it cannot be reached (${errorCode(cause) ?? name})`,
      );
    }
  }

  function failureOf(response: Response, body: string): Error {
    const { status } = response;
    // Some servers quote a part of the key that they refuse, so their words are left out.
    if (status === 401 || status === 403) {
      const advice = `asks for a key (${status}). Where the work runs, set ${variables}_KEY, and ${variables}_URL to that address.`;
      return new InputError(`${url} ${key ? `refused the key (${status}). Check ${variables}_KEY.` : advice}`);
    }
    const words = printable(explanationIn(tryParse(body), body).slice(0, LONGEST_EXPLANATION));
    const reason = words && `: ${words.replace(/\.$/, '')}`;
    if (body.includes('insufficient_quota')) return new InputError(`${url} has no credit left for this key${reason}.`);
    const transient = transientStatus(response);
    if (transient) return new TransientError(transient.message + reason, transient.pauseMs);
    return new InputError(`${url} answered with status ${status}${reason}. Check --${role} and --${role}-model.`);
  }

  async function attempt(prompt: string, seed: number, schema?: object): Promise<Required<Reply>> {
    const tried = dialect;
    const { response, body } = await post({
      model: endpoint.model,
      messages: [{ role: 'user', content: prompt }],
      ...fieldsIn(tried, seed, schema),
    });
    const next = [400, 422].includes(response.status) && dialectAfter(tried, body);
    if (next) {
      // Another request may have learnt more in the meantime.
      if (dialect === tried) dialect = next;
      return attempt(prompt, seed, schema);
    }
    if (!response.ok) throw failureOf(response, body);
    const reply = replyIn(tryParse(body));
    if (!reply) throw new TransientError('its reply was not a chat completion');
    return { ...reply, text: withoutKey(reply.text), tokens: reply.tokens ?? roughTokens(prompt + reply.text) };
  }

  return async (prompt, seed, schema) => {
    try {
      return await retryRequest(() => attempt(prompt, seed, schema), patience);
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      throw new ExplainedError(`${url} failed ${patience.tries} times; the last time ${error.message}.`);
    }
  };
}
