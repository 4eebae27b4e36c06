import { afterEach, expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { forTypedAddress, secretFor } from '../../src/base/endpoint-key.js';
import { InputError } from '../../src/base/errors.js';
import { readSettings, type Settings } from '../../src/base/settings.js';
import { chatWith } from '../../src/llm/chat.js';
import { assertSafe, endpointOf, keyOf, located } from '../../src/llm/endpoint.js';
import { pauseMsIn } from '../../src/llm/replies.js';
import { checkedOptions } from '../../src/runs/options/index.js';
import { mockEndpoint, saying, type Answer } from '../support/endpoint.js';

const KEY = 'sk-wombat';
const keyFor = (url?: string) => ({ variable: 'TENFOLD_GENERATOR_KEY', secret: KEY, url });
const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

async function chatting(usual: Answer, script: Answer[] = [], { tries = 3, timeoutMs = 60_000 } = {}) {
  const server = await mockEndpoint(usual, script);
  closers.push(server.close);
  return {
    server,
    chat: chatWith({ url: `${server.url}/`, model: 'small' }, keyFor(server.url), {
      tries,
      timeoutMs,
      firstPauseMs: 1,
    }),
  };
}

const status =
  (code: number, body = '', headers = {}): Answer =>
  (response) =>
    response.writeHead(code, headers).end(body);

test.each<[string, Answer]>([
  ['429', status(429, '', { 'retry-after': '0.01' })],
  ['503', status(503)],
  ['a page of HTML', status(200, '<html>')],
  ['no choices', status(200, '{"choices":[]}')],

  ['a cut connection', (response) => response.write('{"cho', () => response.destroy())],
])('after %s it tries again, and in the end gives up', async (_, fault) => {
  const { server, chat } = await chatting(fault, [fault, saying('hello')]);
  expect(await chat('hi', 1)).toMatchObject({ text: 'hello', finished: true });
  expect(server.requests[1]).toMatchObject({
    path: '/v1/chat/completions',
    authorization: `Bearer ${KEY}`,
    model: 'small',
    prompt: 'hi',
  });
  await expect(chat('hi', 1)).rejects.toThrow('failed 3 times');
  expect(server.requests).toHaveLength(5);
});

test.each<Answer>([() => undefined, (response) => response.write('{')])(
  'a silent server times out',
  async (silence) => {
    const { chat } = await chatting(silence, [], { tries: 2, timeoutMs: 50 });
    await expect(chat('hi', 1)).rejects.toThrow('failed 2 times; the last time it did not answer in time');
  },
);

test.each([
  [401, 'refused the key'],
  [404, ': no model for [key]. Check --generator'],
  [307, 'status 307'],
])('status %i is bad input, is not tried again, and shows no key', async (code, message) => {
  const refusal = JSON.stringify({ error: { message: `no model for ${KEY}` } });
  const { server, chat } = await chatting(status(code, refusal, { location: '/elsewhere' }));
  const error = (await chat('hi', 1).catch((thrown: unknown) => thrown)) as Error;
  expect([error instanceof InputError, error.message.includes(KEY), server.requests.length]).toEqual([true, false, 1]);
  expect(error.message).toContain(message);
});

const refusing =
  (fields: string[], code: number, refusal: (field: string) => unknown): Answer =>
  (response, asked) => {
    const field = fields.find((each) => each in asked.body);
    return (field ? status(code, JSON.stringify(refusal(field))) : saying('hello'))(response, asked);
  };

test.each<[string, Answer, string[]]>([
  ['Ollama', saying('hello'), ['max_tokens', 'seed']],
  [
    'Gemini',
    refusing(['seed'], 400, (field) => [{ error: { message: `Unknown name "${field}": Cannot find field.` } }]),
    ['max_tokens'],
  ],
  [
    'Mistral',
    refusing(['seed', 'max_completion_tokens'], 422, (field) => ({
      message: { detail: [{ type: 'extra_forbidden', loc: ['body', field] }] },
    })),
    ['max_tokens'],
  ],
  [
    'a reasoning model of OpenAI',
    refusing(['max_tokens'], 400, () => ({
      error: { message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." },
    })),
    ['max_completion_tokens', 'seed'],
  ],
  [
    'vLLM',
    refusing(['max_tokens', 'max_completion_tokens'], 400, () => ({
      message: "This model's maximum context length is 2048 tokens.",
    })),
    ['seed'],
  ],
])('%s gets the fields that it takes, and is not refused twice', async (_, answer, fields) => {
  const { server, chat } = await chatting(answer, [], { tries: 1 });
  await chat('hi', 1);
  const before = server.requests.length;
  expect(await chat('hi', 1)).toMatchObject({ text: 'hello' });
  expect(server.requests).toHaveLength(before + 1);
  expect(Object.keys(server.requests[before].body).sort()).toEqual([...fields, 'messages', 'model'].sort());
});

test("Azure's address keeps its version, and gets the key in its own header", async () => {
  const { server } = await chatting(saying('hello'));
  const url = `${server.url}/deployments/small?api-version=2024-10-21`;
  expect(checkedOptions('run', { generator: url, judge: url })).toMatchObject({ judge: url });
  await chatWith({ url }, keyFor(url))('hi', 1);
  expect(server.requests[0]).toMatchObject({
    path: '/v1/deployments/small/chat/completions?api-version=2024-10-21',
    authorization: undefined,
    headers: { 'api-key': KEY },
  });
});

test.each([
  ['- a thought\n</think>\nhello', '\nhello'],
  ['<think>a thought</think>hello', 'hello'],
  ['<think>- a thought that was cut off', ''],
  [null, ''],
  [[{ type: 'thinking' }, { type: 'text', text: 'hello' }], 'hello'],
])('the content %j says %j, and is asked for once', async (content, text) => {
  const { server, chat } = await chatting(
    status(200, JSON.stringify({ choices: [{ message: { content } }], usage: { total_tokens: 9 } })),
  );
  expect(await chat('hi', 1)).toEqual({ text, finished: true, tokens: 9 });
  expect(server.requests).toHaveLength(1);
});

test.each([
  [
    429,
    { error: { message: 'You exceeded your current quota.', code: 'insufficient_quota' } },
    1,
    'no credit left for this key: You exceeded',
  ],
  [404, { error: 'model "small" not found' }, 1, 'model "small" not found'],
  [400, { detail: 'no such deployment' }, 1, 'no such deployment'],
  [500, { error: { message: 'out of memory' } }, 3, 'status 500: out of memory'],
])("status %i with %j is tried %i times, and shows the server's words", async (code, body, tries, message) => {
  const { server, chat } = await chatting(status(code, JSON.stringify(body)));
  await expect(chat('hi', 1)).rejects.toThrow(message);
  expect(server.requests).toHaveLength(tries);
});

test.each([
  ['https://models.test/v1', KEY],
  ['https://MODELS.test:443/v1/chat/completions', KEY],
  ['https://models.test/v1-other', undefined],
  ['https://models.test/v1/../other', undefined],
  ['https://models.test:8443/v1', undefined],
  ['https://models.test.other.test/v1', undefined],
  ['http://models.test/v1', undefined],
])('a key for https://models.test/v1/ gives %s the secret %s', (address, secret) => {
  expect(secretFor(keyFor('https://models.test/v1/'), address)).toBe(secret);
});

test('an address that only the run names gets no key, and its refusal says what to set', async () => {
  const { server } = await chatting(status(401));
  const elsewhere = forTypedAddress(keyFor('https://models.test/v1'), server.url);
  for (const key of [keyFor(), elsewhere, forTypedAddress(keyFor(), 'gpt2')])
    await expect(chatWith({ url: server.url }, key)('hi', 1)).rejects.toThrow('TENFOLD_GENERATOR_URL');
  await expect(chatWith({ url: server.url }, forTypedAddress(keyFor(), server.url))('hi', 1)).rejects.toThrow();
  expect(server.requests.map((each) => each.authorization)).toEqual([undefined, undefined, undefined, `Bearer ${KEY}`]);
});

test('a key is neither sent unencrypted to another machine nor taken in the address', () => {
  expect(() => assertSafe({ url: 'http://models.test/v1' }, keyFor('http://models.test'))).toThrow('unencrypted');
  expect(() => assertSafe({ url: 'https://models.test/v1' }, keyFor('https://models.test'))).not.toThrow();
  for (const generator of [`https://me:${KEY}@models.test/v1`, `https://models.test/v1?key=${KEY}`]) {
    const check = () => checkedOptions('run', { generator });
    expect(check).toThrow('TENFOLD_GENERATOR_KEY');
    expect(check).not.toThrow(KEY);
  }
});

const named = (settings: Settings, name: string) => located(endpointOf(name)!, settings);

test.each([
  ['openai:gpt-x', 'OPENAI_API_KEY', 'https://api.openai.com/v1', 'gpt-x'],
  ['anthropic:claude-x', 'ANTHROPIC_API_KEY', 'https://api.anthropic.com/v1', 'claude-x'],
  ['gemini:flash', 'GEMINI_API_KEY', 'https://generativelanguage.googleapis.com/v1beta/openai', 'flash'],
  ['Gemini:flash', 'GOOGLE_API_KEY', 'https://generativelanguage.googleapis.com/v1beta/openai', 'flash'],
  ['mistral:small', 'MISTRAL_API_KEY', 'https://api.mistral.ai/v1', 'small'],
  ['azure:mine', 'AZURE_OPENAI_API_KEY', 'https://mine.test/openai/v1', 'mine'],
  ['openrouter:a/b:free', 'OPENROUTER_API_KEY', 'https://openrouter.ai/api/v1', 'a/b:free'],
])('%s takes %s, which no other address gets', (name, variable, url, model) => {
  const settings = readSettings({ [variable]: KEY, AZURE_OPENAI_ENDPOINT: 'https://mine.test/' });
  const endpoint = named(settings, name);
  expect(endpoint).toMatchObject({ url, model });
  expect(JSON.stringify(endpoint)).not.toContain(KEY);
  const key = keyOf(endpoint, settings);
  expect([secretFor(key, url), secretFor(key, 'https://models.test/v1')]).toEqual([KEY, undefined]);
  expect([keyOf({ url }, settings), keyOf(named(settings, 'ollama:x'), settings)]).toEqual([undefined, undefined]);
});

test.each([
  [undefined, 'http://127.0.0.1:11434/v1'],
  ['0.0.0.0', 'http://127.0.0.1:11434/v1'],
  ['box:8000', 'http://box:8000/v1'],
  ['https://box.test/', 'https://box.test/v1'],
])('OLLAMA_HOST=%s means %s', (OLLAMA_HOST, url) =>
  expect(named(readSettings({ OLLAMA_HOST }), 'ollama:qwen:8b')).toMatchObject({ url, model: 'qwen:8b' }),
);

test.each([
  ['opnai:x', 'choose from openai, anthropic'],
  ['openai:', 'openai:MODEL'],
  ['azure:x', 'AZURE_OPENAI_ENDPOINT'],
  ['anthropic:x', 'ANTHROPIC_BASE_URL'],
])('%s is refused with its cause', (name, message) =>
  expect(() => named(readSettings({ ANTHROPIC_BASE_URL: `https://me:${KEY}@a.test` }), name)).toThrow(message),
);

test('a provider gets its key in its own header, and is not asked without one', async () => {
  const { server } = await chatting(saying('hello'));
  const env = { AZURE_OPENAI_ENDPOINT: new URL(server.url).origin, OPENAI_BASE_URL: server.url };
  const chatFor = (name: string, keys: object) => {
    const settings = readSettings({ ...env, ...keys });
    const endpoint = named(settings, name);
    return chatWith(endpoint, keyOf(endpoint, settings));
  };
  expect(() => chatFor('openai:x', { AZURE_OPENAI_API_KEY: KEY })).toThrow('set OPENAI_API_KEY');
  await chatFor('azure:x', { AZURE_OPENAI_API_KEY: KEY, OPENAI_API_KEY: 'other' })('hi', 1);
  await chatFor('openai:y', { OPENAI_API_KEY: KEY })('hi', 1);
  expect(server.requests).toMatchObject([
    { path: '/openai/v1/chat/completions', model: 'x', authorization: undefined, headers: { 'api-key': KEY } },
    { path: '/v1/chat/completions', model: 'y', authorization: `Bearer ${KEY}` },
  ]);
});

test.each<[string, number, object]>([
  ['Azure', 400, { error: { code: 'content_filter', message: 'The response was filtered.' } }],
  ['OpenAI', 400, { error: { code: 'invalid_prompt', message: 'Your prompt was flagged.' } }],
  ['Anthropic', 400, { error: { message: 'Output blocked by content filtering policy' } }],
  ['OpenRouter', 403, { error: { message: 'This model requires moderation. Your input was flagged.' } }],
  ['Gemini', 200, { choices: [{ finish_reason: 'content_filter: PROHIBITED_CONTENT' }] }],
])("%s's content filter loses one request", async (_, code, body) => {
  const { server, chat } = await chatting(saying('hello'), [status(code, JSON.stringify(body))]);
  expect([await chat('hi', 1), await chat('hi', 1)]).toMatchObject([{ refused: true }, { text: 'hello' }]);
  expect(server.requests).toHaveLength(2);
});

test.each(['length', 'model_length', 'content_filter'])(
  'a reply that ends for %s is kept, as unfinished',
  async (why) => {
    const { server, chat } = await chatting(saying('- one\n- tw', why));
    expect(await chat('hi', 1)).toMatchObject({ text: '- one\n- tw', finished: false });
    expect(server.requests).toHaveLength(1);
  },
);

test('a model that spends its tokens on reasoning gets more, once', async () => {
  const { server, chat } = await chatting(saying('', 'length'), [saying('<think>so', 'length'), saying('hello')]);
  expect([await chat('hi', 1), await chat('hi', 1)]).toMatchObject([{ text: 'hello' }, { text: '', finished: false }]);
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([4096, 16_384, 16_384]);
});

test("the wait in the body of Gemini's 429 is heeded", async () => {
  const busy = (retryDelay: string) =>
    JSON.stringify([{ error: { details: [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay }] } }]);
  expect(pauseMsIn(busy('37s'))).toBe(37_000);
  const { chat } = await chatting(saying('hello'), [status(429, busy('0.01s'))]);
  expect(await chat('hi', 1)).toMatchObject({ text: 'hello' });
});

test.each([
  ['Ollama', 'ollama' as const, 0],
  ['a server that has timed out', undefined, 4],
])('%s gets one request at a time', async (_, provider, unanswered) => {
  const waiting = { now: 0, most: 0 };
  const slowly: Answer = (...asked) => {
    waiting.most = Math.max(waiting.most, ++waiting.now);
    setTimeout(() => (waiting.now--, saying('hello')(...asked)), 10);
  };
  const { server } = await chatting(
    slowly,
    range(unanswered).map(() => () => undefined),
  );
  const chat = chatWith({ url: server.url, provider }, undefined, { firstPauseMs: 1, timeoutMs: 1500 });
  await Promise.all(range(4).map(() => chat('hi', 1)));
  expect(waiting.most).toBe(1);
});

test.each([
  ['demands', true],
  ['refuses', undefined],
])('a server that %s `strict` gets its schema', async (_, strict) => {
  const formatIn = (body: object) => (body as { response_format: { json_schema: { strict?: true } } }).response_format;
  const { server, chat } = await chatting((response, asked) =>
    (formatIn(asked.body).json_schema.strict === strict ? saying('{}') : status(400, 'Bad "strict".'))(response, asked),
  );
  await chat('hi', 1, { type: 'object' });
  expect(formatIn(server.requests.at(-1)!.body).json_schema).toEqual({
    name: 'reply',
    schema: { type: 'object' },
    strict,
  });
});
