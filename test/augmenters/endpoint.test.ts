import { afterEach, expect, test } from '@jest/globals';
import { askForRows, candidatesIn } from '../../src/augmenters/lambada/ask.js';
import { assertSafe, chatWith } from '../../src/augmenters/lambada/chat.js';
import { forTypedAddress, secretFor } from '../../src/base/endpoint-key.js';
import { InputError } from '../../src/base/errors.js';
import { UNTRACKED } from '../../src/base/job.js';
import { checkedOptions } from '../../src/options/index.js';
import { mockEndpoint, paraphrasing, saying, type Answer } from '../support/endpoint.js';
import { labelled } from '../support/rows.js';

const KEY = 'sk-wombat';
const keyFor = (url?: string) => ({ variables: 'TENFOLD_GENERATOR', secret: KEY, url });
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
  ['no content', status(200, '{"choices":[{"message":{"content":null}}]}')],
  ['a cut connection', (response) => response.write('{"cho', () => response.destroy())],
])('after %s it tries again, and in the end gives up', async (_, fault) => {
  const { server, chat } = await chatting(fault, [fault, saying('hello')]);
  expect(await chat('hi', 1)).toEqual({ text: 'hello', finished: true });
  expect(server.requests[1]).toEqual({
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
  [404, '"no model for [key]"'],
  [307, 'status 307'],
])('status %i is bad input, is not tried again, and shows no key', async (code, message) => {
  const refusal = JSON.stringify({ error: { message: `no model for ${KEY}` } });
  const { server, chat } = await chatting(status(code, refusal, { location: '/elsewhere' }));
  const error = (await chat('hi', 1).catch((thrown: unknown) => thrown)) as Error;
  expect([error instanceof InputError, error.message.includes(KEY), server.requests.length]).toEqual([true, false, 1]);
  expect(error.message).toContain(message);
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

test.each([
  ['Sure!\n\n1. "one"\n2) two\n* -3 degrees\nHope that helps.', ['one', 'two', '-3 degrees']],
  ['<think>- no</think>Here:\r\none\r\ntwo', ['one', 'two']],
  ['', []],
])('the rows of the reply %j are found', (text, rows) => {
  expect(candidatesIn({ text, finished: true }, 'a').map((each) => each.text)).toEqual(rows);
});

test('the last row of a reply that was cut off is marked', () => {
  expect(candidatesIn({ text: '- one\n- tw', finished: false }, 'a').map(({ finished }) => finished)).toEqual([
    true,
    false,
  ]);
});

test('each class is shown its own rows, and a second attempt does not pay for a reply twice', async () => {
  const { server, chat } = await chatting(paraphrasing, [paraphrasing, status(400)]);
  const rows = labelled([
    ['a', ['where is it']],
    ['b', ['pay me']],
  ]);
  const asking = {
    rows,
    names: new Map([['b', 'refund']]),
    orders: ['a', 'b'].map((label) => ({ label, first: 0, count: 2 })),
    seed: 1,
  };
  let saved: Uint8Array | undefined;
  const job = {
    ...UNTRACKED,
    restore: () => Promise.resolve(saved),
    checkpoint: (bytes: () => Uint8Array) => Promise.resolve(void (saved = bytes())),
  };
  await expect(askForRows(chat, asking, job)).rejects.toThrow('status 400');
  const candidates = await askForRows(chat, asking, job);
  expect(candidates.map(({ label, text }) => `${label} ${text}`)).toEqual([
    'a where is it today',
    'a where is it again',
    'b pay me today',
    'b pay me again',
  ]);
  expect(server.requests).toHaveLength(3);
  expect(server.requests.find(({ prompt }) => prompt.includes('pay me'))!.prompt).toContain('"refund"');
});
