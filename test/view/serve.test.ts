import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { Hono } from 'hono';
import { loadModel, NamedModels, type ClassPrediction, type SpanPrediction } from '../../src/api/index.js';
import { range } from '../../src/base/collections.js';
import { inTurn } from '../../src/models/turns.js';
import { findModel } from '../../src/registry/named-models.js';
import { Batcher, QueueFull } from '../../src/serve/batcher.js';
import { listen } from '../../src/serve/listen.js';
import { asRasa, buttonPayload } from '../../src/serve/rasa.js';
import { Folder, processes, until } from '../support/cli.js';
import { DATA } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const project = new Project(scratchFolders()());
const { settings } = project.runner.own;
const models = new NamedModels(settings);
const TOKEN = 'a-token-of-some-length';
const started: ReturnType<Folder['start']>[] = [];

interface Body {
  model: string;
  version?: number;
  predictions: (ClassPrediction & SpanPrediction)[];
  stale?: string;
}

async function serve(args: string[], env = {}) {
  const command = new Folder(project.path, { ...project.env, ...env }).start('serve', ...args, '--port', '0');
  started.push(command);
  const failed = command.ended.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [line] = (await Promise.race([once(command.child.stdout, 'data'), failed])) as string[];
  const url = /http\S+/.exec(line)![0];
  async function ask(path: string, body?: unknown, headers = {}) {
    const sent =
      body === undefined ? {} : { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body) };
    const response = await fetch(url + path, { ...sent, headers });
    return { status: response.status, body: (await response.json()) as Body };
  }
  const workers = () => processes().filter(({ group, pid }) => group === command.pid && pid !== command.pid);
  return { ...command, url, ask, workers };
}

/** A connection that has sent `sent`, and whose end is awaited by `closed`. */
async function connectTo(url: string, sent = '') {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
  const closed = new Promise((resolve) => socket.resume().on('close', resolve));
  await once(socket, 'connect');
  socket.write(sent);
  return { socket, closed };
}

beforeAll(async () => {
  for (const augmenter of ['none', 'label-names', 'eda'] as const) {
    const { run } = await project.compare('train.csv', { test: 'test.csv', model: ['svm'], augmenter: [augmenter] });
    await models.add('desk', run);
  }
});

afterAll(() => started.forEach(({ child }) => child.kill('SIGKILL')));

describe('a served alias', () => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => {
    server = await serve(['desk@production', '--max-texts', '3', '--max-body', '200000', '--threshold', '0.8']);
  });

  test('answers as loadModel does, in the shapes that it describes', async () => {
    const texts = ['where is my parcel', 'violin lessons', ''];
    const predictions = await (await loadModel('desk@1', { settings })).predict(texts, { threshold: 0.8 });
    const predicted = await server.ask('/predict', { texts });
    const served = predictions.map((each) => ({ ...each, answeredBy: 'model' }));
    expect(predicted).toEqual({ status: 200, body: { model: 'desk@1', version: 1, predictions: served } });
    const parsed = await server.ask('/model/parse', { text: texts[1], token: null, message_id: 'a' });
    expect(parsed.body).toMatchObject({ text: texts[1], intent: { name: 'nlu_fallback', confidence: 0.8 } });

    type Described = { responses: Record<number, { content: Record<string, { schema: object }> }> };
    const { paths } = (await server.ask('/openapi.json')).body as unknown as {
      paths: Record<string, { post: Described }>;
    };
    for (const [path, { body }] of Object.entries({ '/predict': predicted, '/model/parse': parsed }))
      expect(new Ajv2020().validate(paths[path].post.responses[200].content['application/json'].schema, body)).toBe(
        true,
      );
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    expect(metrics).toContain('tenfold_request_seconds_count{route="/predict",status="200"} 1');
    expect(metrics).toContain('tenfold_withheld_texts_total 3');
  });

  test('explains when asked, with offsets in code points', async () => {
    const texts = ['😀 where is my parcel'];
    const [own] = await (await loadModel('desk@1', { settings })).predict(texts, { explain: true });
    const [{ because }] = (await server.ask('/predict', { texts, explain: true })).body.predictions;
    expect(because!.rows).toEqual(own.because!.rows);
    expect(because!.rows).toHaveLength(3);
    expect(because!.words[0].end).toBe(own.because!.words[0].end - 1);
  });

  test.each([
    ['no JSON', '{"texts": [secret words', 400],
    ['no list', { texts: 'secret words' }, 400],
    ['too many texts', { texts: ['a', 'b', 'c', 'd'] }, 413],
    ['too long a text', { texts: ['a'.repeat(100_001)] }, 413],
    ['too large a body', { texts: range(3).map(() => 'a'.repeat(90_000)) }, 413],
  ])('refuses %s', async (_, body, status) => {
    expect(await server.ask('/predict', body)).toEqual({ status, body: { error: expect.any(String) } });
  });

  test.each([
    ['deeply nested', `/book{"a": ${'['.repeat(40_000)}${']'.repeat(40_000)}}`],
    ['of too many entities', `/book{"${'a'.repeat(50_000)}": [${'0,'.repeat(20_000)}0]}`],
  ])("refuses a button's payload that is %s", async (_, text) => {
    expect(await server.ask('/model/parse', { text })).toEqual({
      status: 400,
      body: { error: expect.stringContaining('payload') },
    });
  });

  test('refuses other host names and other sites', async () => {
    const asked = request(`${server.url}/health`, { headers: { host: 'shop.example' } }).end();
    const [response] = (await once(asked, 'response')) as IncomingMessage[];
    expect(response.resume().statusCode).toBe(403);
    const headers = { origin: 'https://shop.example' };
    expect((await fetch(`${server.url}/predict`, { method: 'POST', body: '{"texts":[]}', headers })).status).toBe(403);
  });

  test('fails no request through a promotion, a rollback, a damaged version and a crash', async () => {
    const seen: (number | undefined)[] = [];
    let isAsking = true;
    const asking = range(2).map(async () => {
      while (isAsking) seen.push((await server.ask('/predict', { texts: ['secret words'] })).body.version);
    });
    const reaches = (version: number) => until(() => seen.at(-1) === version, server.ended);
    await models.promote('desk', 2, { force: true });
    await reaches(2);
    await models.rollBack('desk');
    await reaches(1);

    const { packed } = (await findModel(project.store, 'desk')).versions[2];
    const blob = project.at(`.tenfold/store/blobs/${packed.slice(0, 2)}/${packed}`);
    writeFileSync(blob, readFileSync(blob).reverse());
    await models.promote('desk', 3, { force: true });
    await until(async () => (await server.ask('/health')).body.stale, server.ended);

    await until(() => server.workers().length === 1, server.ended);
    process.kill(server.workers()[0].pid, 'SIGKILL');
    const count = seen.length;
    await until(() => seen.length > count + 4, server.ended);
    isAsking = false;
    await Promise.all(asking);
    expect(new Set(seen)).toEqual(new Set([1, 2]));

    await models.rollBack('desk');
    await until(async () => !(await server.ask('/health')).body.stale, server.ended);
  });

  test('answers the request in hand after SIGTERM, waits for no idle connection, and has logged no text', async () => {
    const idle = [await connectTo(server.url), await connectTo(server.url, 'GET /hea')];
    const asked = request(`${server.url}/predict`, { method: 'POST', headers: { expect: '100-continue' } });
    await once(asked, 'continue');
    const draining = once(server.child.stderr, 'data');
    process.kill(-server.pid, 'SIGTERM');
    await draining;
    await Promise.all(idle.map(({ closed }) => closed));
    const [response] = (await once(asked.end('{"texts": ["secret words"]}'), 'response')) as IncomingMessage[];
    expect(response.resume().statusCode).toBe(200);
    const { code, stdout, stderr } = await server.ended;
    expect([code, server.workers()]).toEqual([0, []]);
    expect(stderr).toContain('Model swapped');
    expect(stdout + stderr).not.toContain('secret');
  });
});

test('an exported tagger behind a token, which Rasa puts in the body', async () => {
  await project.compare('train.conll', { test: 'test.conll', model: ['bert-crf'], augmenter: ['none'] });
  await project.json('export', 'latest', 'tagger');
  const { ask, url } = await serve(['tagger', '--max-queue', '1'], { TENFOLD_SERVE_TOKEN: TOKEN });
  const text = '🙂 we fly to Bonn on Monday';
  const headers = { authorization: `Bearer ${TOKEN}` };
  expect((await ask('/predict', { texts: [text] })).status).toBe(401);
  expect((await ask('/model/parse', { text, token: 'wrong' })).status).toBe(401);
  // These bodies never end.
  for (const [path, start] of Object.entries({ '/predict': '{', '/model/parse': ' '.repeat(70_000) })) {
    const asked = request(url + path, { method: 'POST' });
    asked.write(start);
    expect(((await once(asked, 'response')) as IncomingMessage[])[0].statusCode).toBe(401);
    asked.destroy();
  }
  expect(await ask('/health')).toEqual({ status: 200, body: { status: 'ok' } });
  expect((await ask('/health', undefined, headers)).body).toEqual({ status: 'ok', model: 'tagger', task: 'ner' });

  const { predictions } = (await ask('/predict', { texts: [text] }, headers)).body;
  expect(predictions[0].spans).toContainEqual(expect.objectContaining({ start: 12, end: 16, text: 'Bonn' }));
  expect((await ask('/model/parse', { text, token: TOKEN })).body).toMatchObject({
    intent: { name: null, confidence: 0 },
    entities: expect.arrayContaining([expect.objectContaining({ entity: 'city', start: 12, end: 16, value: 'Bonn' })]),
  });

  const crowd = await Promise.all(range(12).map(() => ask('/predict', { texts: [`${text} `.repeat(300)] }, headers)));
  expect(new Set(crowd.map(({ status }) => status))).toEqual(new Set([200, 429]));

  // Of three such requests one is read, one waits and one is refused.
  const longest = `${text} `.repeat(3500);
  const order: string[] = [];
  const send = async (name: string, texts: string[]) => {
    const { status, body } = await ask('/predict', { texts }, headers);
    order.push(`${name} ${status}`);
    return body.predictions;
  };
  const long = range(3).map(() => send('long', [longest, longest]));
  await Promise.race(long);
  expect(await send('short', [text])).toEqual(predictions);
  const [read] = (await Promise.all(long)).find(Boolean)!;
  expect(order).toEqual(['long 429', 'short 200', 'long 200', 'long 200']);
  expect(read.spans.at(-1)!.end).toBeGreaterThan([...longest].length - text.length);
});

test('a model of two columns takes their fields, and names them to a request that has none', async () => {
  const lines = DATA['train.csv'].trim().split('\n').slice(1);
  project.write({ 'tickets.csv': ['title,body,label', ...lines.map((line) => `help,${line}`)].join('\n') });
  const { run } = await project.train('tickets.csv', { model: ['svm'] });
  const server = await serve([run]);
  const { body } = await server.ask('/predict', { texts: [{ title: 'help', body: 'where is my parcel' }] });
  expect(body.predictions).toMatchObject([{ text: 'help\nwhere is my parcel', label: 'track_parcel' }]);
  expect(await server.ask('/predict', { texts: [{ subject: 'help' }] })).toEqual({
    status: 400,
    body: { error: expect.stringContaining('"title"') },
  });
});

test('a reading stands still within its text while one of a lower rank goes on', async () => {
  await project.compare('train.conll', { test: 'test.conll', model: ['bert-crf'], augmenter: ['none'] });
  const model = await loadModel('latest', { settings });
  const read = (copies: number) => model.predict(['we fly to Bonn '.repeat(copies)]) as Promise<SpanPrediction[]>;
  const alone = await read(100);
  const order: number[] = [];
  const ranked = (rank: number, copies: number) => inTurn(rank, () => read(copies)).finally(() => order.push(rank));
  const [waited] = await Promise.all([ranked(1, 100), ranked(0, 300)]);
  expect([order, waited]).toEqual([[0, 1], alone]);
  await model.release();
});

test('past the cap the idlest connection is closed, or the new one if all are busy', async () => {
  const answers: (() => void)[] = [];
  const app = new Hono().get('/', (c) => new Promise<Response>((resolve) => answers.push(() => resolve(c.text('')))));
  const server = await listen(app, '127.0.0.1', 0, 2);
  const idle = await connectTo(server.origin);
  const busy = range(2).map(() => fetch(server.origin));
  await idle.closed;
  await until(() => answers.length === 2, new Promise(() => undefined));
  await (
    await connectTo(server.origin)
  ).closed;
  for (const answer of answers) answer();
  expect((await Promise.all(busy)).map(({ status }) => status)).toEqual([200, 200]);
  server.close();
});

test.each([
  [['desk@production', '--host', 'shop.example'], 'Set TENFOLD_SERVE_TOKEN'],
  [['desk@staging'], 'no version or alias staging'],
])('serve %j does not start', async (args, message) => {
  expect(await project.run('serve', ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('requests that wait are answered together, less those abandoned, and a full queue refuses', async () => {
  const batches: string[][] = [];
  const batcher = new Batcher((texts) => {
    batches.push(texts);
    return Promise.resolve({ predictions: texts.map((text) => text.toUpperCase()) });
  }, 4);
  const requests = [
    batcher.predict(['a']),
    batcher.predict(['b', 'c']),
    batcher.predict(['d'], () => true),
    batcher.predict(['e']),
  ];
  await expect(batcher.predict(['f'])).rejects.toThrow(QueueFull);
  expect((await Promise.all(requests)).map(({ predictions }) => predictions)).toEqual([['A'], ['B', 'C'], [], ['E']]);
  expect(batches).toEqual([['a'], ['b', 'c', 'e']]);
});

test("Rasa's shapes: a ranking that the fallback leads, several intents, roles, and a button's payload", () => {
  const probabilities = { greet: 0.3, book: 0.7 };
  const ranking = [
    { name: 'book', confidence: 0.7 },
    { name: 'greet', confidence: 0.3 },
  ];
  const span = { start: 3, end: 6, type: 'city', text: 'NYC', value: 'New York', role: 'to', probability: 0.9 };
  expect(asRasa({ text: 'to NYC', label: 'book', probabilities, spans: [span] }, 0)).toEqual({
    text: 'to NYC',
    intent: ranking[0],
    intent_ranking: ranking,
    entities: [
      { entity: 'city', start: 3, end: 6, value: 'New York', role: 'to', confidence_entity: 0.9, extractor: 'Tenfold' },
    ],
  });
  const fallback = { name: 'nlu_fallback', confidence: 0.8 };
  expect(asRasa({ text: '', label: null, probabilities }, 0.8).intent_ranking).toEqual([fallback, ...ranking]);
  const passedOn = asRasa({ text: '', label: 'greet', probabilities, answeredBy: 'fallback' }, 0.8);
  expect(passedOn.intent).toEqual({ name: 'greet', confidence: 1 });
  expect(asRasa({ text: '', labels: ['greet', 'book'], probabilities }, 0).intent.name).toBe('book+greet');
  expect(buttonPayload('/book@0.9{"city": ["Bonn", "Oslo"]}')).toMatchObject({
    intent: { name: 'book', confidence: 0.9 },
    entities: [{ entity: 'city', value: 'Bonn', start: 9, end: 35 }, { value: 'Oslo' }],
  });
  expect(buttonPayload('/ is a slash')).toBeUndefined();
});

test("Rasa's conventions: retrieval intents, the file's order of joined intents, and /start", () => {
  const probabilities = { greet: 0.5, 'faq/hours': 0.375, 'faq/parking': 0.125 };
  const response = { intent_response_key: 'faq/hours', utter_action: 'utter_faq/hours', confidence: 0.75 };
  expect(asRasa({ text: 'open?', label: 'faq/hours', probabilities }, 0)).toMatchObject({
    intent_ranking: [{ name: 'faq', confidence: 0.5 }, { name: 'greet' }],
    response_selector: { all_retrieval_intents: ['faq'], faq: { response }, default: { response } },
  });
  const joined = { text: '', labels: ['affirm', 'order'], probabilities: { affirm: 1, order: 1 } };
  expect(asRasa(joined, 0, [['order', 'affirm']]).intent.name).toBe('order+affirm');
  expect([buttonPayload('/start'), buttonPayload('/restart')?.intent.name]).toEqual([undefined, 'restart']);
  const intentOf = (labels: Record<string, number>) =>
    asRasa({ text: '/start', label: 'greet', probabilities: labels }, 0).intent;
  expect(intentOf(probabilities).name).toBe('greet');
  expect(intentOf({ greet: 1, start: 0 })).toEqual({ name: 'start', confidence: 1 });
});
