import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { loadModel, NamedModels, type ClassPrediction, type SpanPrediction } from '../../src/index.js';
import { findModel } from '../../src/tracking/named-models.js';
import { Batcher, QueueFull } from '../../src/web/serve/batcher.js';
import { asRasa, buttonPayload } from '../../src/web/serve/rasa.js';
import { Folder, processes, until } from '../support/cli.js';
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

beforeAll(async () => {
  for (const augmenter of ['none', 'label-names', 'eda'] as const) {
    const { run } = await project.train('train.csv', { test: 'test.csv', model: ['svm'], augmenter: [augmenter] });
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
    expect(predicted).toEqual({ status: 200, body: { model: 'desk@1', version: 1, predictions } });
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

  test.each([
    ['no JSON', '{"texts": [secret words', 400],
    ['no list', { texts: 'secret words' }, 400],
    ['too many texts', { texts: ['a', 'b', 'c', 'd'] }, 413],
    ['too long a text', { texts: ['a'.repeat(100_001)] }, 413],
    ['too large a body', { texts: range(3).map(() => 'a'.repeat(90_000)) }, 413],
  ])('refuses %s', async (_, body, status) => {
    expect(await server.ask('/predict', body)).toEqual({ status, body: { error: expect.any(String) } });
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

  test('answers the request in hand after SIGTERM, and has logged no text', async () => {
    const asked = request(`${server.url}/predict`, { method: 'POST', headers: { expect: '100-continue' } });
    await once(asked, 'continue');
    const draining = once(server.child.stderr, 'data');
    process.kill(-server.pid, 'SIGTERM');
    await draining;
    const [response] = (await once(asked.end('{"texts": ["secret words"]}'), 'response')) as IncomingMessage[];
    expect(response.resume().statusCode).toBe(200);
    const { code, stdout, stderr } = await server.ended;
    expect([code, server.workers()]).toEqual([0, []]);
    expect(stderr).toContain('Model swapped');
    expect(stdout + stderr).not.toContain('secret');
  });
});

test('an exported tagger behind a token, which Rasa puts in the body', async () => {
  await project.train('train.conll', { test: 'test.conll', model: ['bert-crf'], augmenter: ['none'] });
  await project.json('export', 'latest', 'tagger');
  const { ask } = await serve(['tagger', '--max-queue', '1'], { TENFOLD_SERVE_TOKEN: TOKEN });
  const text = '🙂 we fly to Bonn on Monday';
  const headers = { authorization: `Bearer ${TOKEN}` };
  expect((await ask('/predict', { texts: [text] })).status).toBe(401);
  expect((await ask('/model/parse', { text, token: 'wrong' })).status).toBe(401);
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
  expect((await ask('/predict', { texts: [text] }, headers)).status).toBe(200);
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
  expect(asRasa({ text: '', labels: ['greet', 'book'], probabilities }, 0).intent.name).toBe('book+greet');
  expect(buttonPayload('/book@0.9{"city": ["Bonn", "Oslo"]}')).toMatchObject({
    intent: { name: 'book', confidence: 0.9 },
    entities: [{ entity: 'city', value: 'Bonn', start: 9, end: 35 }, { value: 'Oslo' }],
  });
  expect(buttonPayload('/ is a slash')).toBeUndefined();
});
