// The chat completions of an OpenAI-compatible server.
import { secretFor, type EndpointKey } from '../base/endpoint-key.js';
import { errorCode, ExplainedError, InputError } from '../base/errors.js';
import { printable } from '../base/messages.js';
import type { Endpoint } from '../base/pretrained.js';
import { providerOf } from '../base/providers.js';
import { proxiedFetch } from '../base/proxy.js';
import { retryRequest, TransientError, transientStatus } from '../base/retry.js';
import { tryParse } from '../formats/codecs/printed.js';
import { dialectAfter, fieldsIn, MOST_TOKENS, USUAL_DIALECT } from './dialect.js';
import { assertSafe, roleOf, variablesOf } from './endpoint.js';
import { explanationIn, isFiltered, pauseMsIn, replyIn, type Reply } from './replies.js';
import { roughTokens } from './use.js';

const USUAL = {
  tries: 5,
  firstPauseMs: 1_000,
  /** Node's `fetch` gives up by itself after five minutes. */
  timeoutMs: 290_000,
  /** It is asked before every request that is sent, a second try included. */
  mayRequest: () => Promise.resolve(true),
};
const LONGEST_EXPLANATION = 400;
const OLLAMA_PORT = '11434';

/** A server that can will hold its reply to the JSON Schema. */
export type Chat = (prompt: string, seed: number, schema?: object) => Promise<Reply & { tokens: number }>;

export class CapReachedError extends ExplainedError {
  override message = 'The cap on requests is reached. Raise --max-requests.';
}

/** The reply, or undefined if the cap on requests kept it from being asked for. */
export const unlessCapped = <T>(asking: Promise<T>) =>
  asking.catch((error: Error) => (error instanceof CapReachedError ? undefined : Promise.reject(error)));

export function chatWith(endpoint: Endpoint, ownKey?: EndpointKey, options: Partial<typeof USUAL> = {}): Chat {
  const { timeoutMs, mayRequest, ...patience } = { ...USUAL, ...options };
  const { provider } = endpoint;
  assertSafe(endpoint);
  const address = new URL(endpoint.url);
  address.pathname = `${address.pathname.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
  const url = address.href;
  const key = secretFor(ownKey, url);
  const needed = provider && providerOf(provider).keys.at(0);
  if (needed && !key)
    throw new InputError(`${provider} needs a key for ${endpoint.url}. Where the work runs, set ${needed}.`);
  const withoutKey = (text: string) => (key ? text.replaceAll(key, '[key]') : text);
  const role = roleOf(endpoint);
  // Azure takes its key in a header of its own.
  const isAzure = provider === 'azure' || address.searchParams.has('api-version');
  const credentials = isAzure ? { 'api-key': key! } : { authorization: `Bearer ${key}` };
  let dialect = USUAL_DIALECT;
  let mostTokens = MOST_TOKENS.usual;
  /** Ollama answers one request at a time, and the others would time out in its queue. A timeout suggests the same. */
  let takesTurns = provider === 'ollama' || address.port === OLLAMA_PORT;
  let turn: Promise<unknown> = Promise.resolve();

  async function send(request: object): Promise<{ response: Response; body: string }> {
    if (!(await mayRequest())) throw new CapReachedError();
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
      if (name !== 'TimeoutError') throw new TransientError(`it cannot be reached (${errorCode(cause) ?? name})`);
      takesTurns = true;
      throw new TransientError('it did not answer in time');
    }
  }

  function post(request: object): ReturnType<typeof send> {
    // A caller with one try is in a hurry, and gains nothing by a queue of its own.
    if (!takesTurns || patience.tries === 1) return send(request);
    const sent = turn.then(() => send(request));
    turn = sent.catch(() => undefined);
    return sent;
  }

  function failureOf(response: Response, body: string): Error {
    const { status } = response;
    // Some servers quote a part of the key that they refuse, so their words are left out.
    if (status === 401 || status === 403) {
      const variables = variablesOf(endpoint);
      const advice = `asks for a key (${status}). Where the work runs, set ${variables}_KEY, and ${variables}_URL to that address.`;
      return new InputError(`${url} ${key ? `refused the key (${status}). Check ${ownKey!.variable}.` : advice}`);
    }
    const words = printable(explanationIn(tryParse(body), body).slice(0, LONGEST_EXPLANATION));
    const reason = words && `: ${words.replace(/\.$/, '')}`;
    if (body.includes('insufficient_quota')) return new InputError(`${url} has no credit left for this key${reason}.`);
    const transient = transientStatus(response);
    if (transient) return new TransientError(transient.message + reason, pauseMsIn(body) ?? transient.pauseMs);
    const flags = provider ? `--${role}` : `--${role} and --${role}-model`;
    return new InputError(`${url} answered with status ${status}${reason}. Check ${flags}.`);
  }

  async function attempt(prompt: string, seed: number, schema?: object): ReturnType<Chat> {
    const tried = { dialect, mostTokens };
    const { response, body } = await post({
      model: endpoint.model,
      messages: [{ role: 'user', content: prompt }],
      ...fieldsIn(dialect, seed, mostTokens, schema),
    });
    if (isFiltered(response.status, body)) return { text: '', finished: true, tokens: 0, refused: true };
    const next = [400, 422].includes(response.status) && dialectAfter(tried.dialect, body);
    if (next) {
      // Another request may have learnt more in the meantime.
      if (dialect === tried.dialect) dialect = next;
      return attempt(prompt, seed, schema);
    }
    if (!response.ok) throw failureOf(response, body);
    const found = replyIn(tryParse(body));
    if (!found) throw new TransientError('its reply was not a chat completion');
    const reply = { ...found, text: withoutKey(found.text), tokens: found.tokens ?? roughTokens(prompt + found.text) };
    // A reply that is cut off well short of the limit has lost the rest to reasoning.
    if (reply.finished || roughTokens(reply.text) > tried.mostTokens / 2) return reply;
    mostTokens = MOST_TOKENS.reasoning;
    if (reply.text.trim() || tried.mostTokens === mostTokens) return reply;
    const again = await attempt(prompt, seed, schema);
    return { ...again, tokens: reply.tokens + again.tokens };
  }

  return async (prompt, seed, schema) => {
    try {
      return await retryRequest(() => attempt(prompt, seed, schema), patience);
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      const times = patience.tries === 1 ? ':' : ` ${patience.tries} times; the last time`;
      throw new ExplainedError(`${url} failed${times} ${error.message}.`);
    }
  };
}
