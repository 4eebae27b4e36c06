import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { afterEach, beforeAll, expect, test } from '@jest/globals';
import { NamedModels } from '../../src/api/index.js';
import { range } from '../../src/base/collections.js';
import type { Example } from '../../src/data/example.js';
import { knownIn, readPool, type Sources } from '../../src/labelling/pool.js';
import { readFeedback, saveFeedback } from '../../src/registry/feedback.js';
import { Fallback, type Served } from '../../src/serve/fallback.js';
import type { ServedModel } from '../../src/serve/served-model.js';
import { trafficTable } from '../../src/view/pages/models.js';
import { Folder, until } from '../support/cli.js';
import { judging, mockEndpoint, type Answer } from '../support/endpoint.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const project = new Project(scratchFolders()());
const { store, runner } = project;
const { settings } = runner.own;
const models = new NamedModels(settings);
const closers: (() => unknown)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

const refunding = judging((text) => ({ label: text.includes('777') ? null : 'refund' }));
const SILENT = { label: null, answeredBy: 'model' };
const REFUND = { label: 'refund', answeredBy: 'fallback' };

async function largeModel(usual: Answer, script?: Answer[]) {
  const server = await mockEndpoint(usual, script);
  closers.push(server.close);
  return server;
}

async function serve(...args: string[]) {
  const command = new Folder(project.path, project.env).start('serve', ...args, '--port', '0', '--json');
  closers.push(() => command.child.kill('SIGKILL'));
  let printed = '';
  command.child.stdout.on('data', (text: string) => (printed += text));
  await until(() => printed, command.ended);
  const { url } = JSON.parse(printed) as { url: string };
  const send = (path: string, body: object, method = 'POST') =>
    fetch(url + path, { method, body: JSON.stringify(body) });
  const predict = async (...texts: string[]) =>
    ((await (await send('/predict', { texts })).json()) as { predictions: Served[] }).predictions;
  return { ...command, url, send, predict };
}

/** Of a model with no name that is silent on every text. */
function fallbackAt(fallback: string, options = {}) {
  const served = { classes: ['refund', 'track'], nearestRows: () => Promise.resolve([]) } as unknown as ServedModel;
  const logged: unknown[] = [];
  const own = new Fallback(served, { fallback, settings, log: (...line) => logged.push(line), ...options });
  return { logged, ask: (...texts: string[]) => own.complete(texts.map((text) => ({ text, label: null }))) };
}

beforeAll(async () => {
  const { run } = await project.train('train.csv', { test: 'test.csv', model: ['svm'] });
  for (const name of ['desk', 'other']) await models.add(name, run);
});

test('silence goes to the fallback once, without personal values, and is kept, counted and capped by the day', async () => {
  const large = await largeModel(refunding);
  const flags = ['desk@production', '--threshold', '0.6', '--fallback', large.url, '--max-requests', '2'];
  const server = await serve(...flags);
  const texts = ['where is my parcel', 'write to ann.lee@corp.org', 'Write to bo@firm.net!', '777', ' '];
  expect(await server.predict(...texts)).toMatchObject([
    { label: expect.any(String), answeredBy: 'model' },
    { ...REFUND, text: texts[1] },
    REFUND,
    { label: null, answeredBy: 'fallback' },
    SILENT,
  ]);
  const [{ prompt }, ...more] = large.requests;
  expect([prompt.match(/^\{"id"/gm)!.length, more]).toEqual([2, []]);
  expect(prompt).toMatch(/similar texts:\n\{"text":"[^"]+","label":"\w+"\}/);
  const kept = await readFeedback(store, 'desk');
  expect(kept.map(({ source }) => source)).toEqual(['fallback', 'fallback']);
  expect(prompt + JSON.stringify(kept)).not.toMatch(/ann\.lee|firm/);
  expect(await (await fetch(`${server.url}/metrics`)).text()).toMatch(/^tenfold_local_share\{day="[\d-]+"\} 0.2$/m);
  server.child.kill('SIGTERM');
  await server.ended;
  const shown = await models.show('desk');
  expect(shown.days).toMatchObject([{ model: 1, fallback: 2, unanswered: 2 }]);
  expect(JSON.stringify(await trafficTable(shown.days!))).toContain('20%');

  const again = await serve(...flags);
  const answers = [];
  for (const text of [texts[1], 'zebra', 'quartz']) answers.push(...(await again.predict(text)));
  expect([answers, large.requests.length]).toMatchObject([[REFUND, REFUND, SILENT], 2]);

  const pool = await readPool(runner.own, 'desk@production', { isKnown: knownIn([{ text: 'zebra' }]) } as Sources, {});
  expect(pool.map(({ text }) => text).sort()).toEqual(['777', expect.stringMatching(/^write to/i)]);
});

test('a reply that names no label ends in silence, and is logged', async () => {
  const large = await largeModel(judging(() => ({ label: 'not sure' })));
  const { ask, logged } = fallbackAt(large.url);
  expect(await ask('zebra')).toMatchObject([SILENT]);
  expect(logged).toEqual([['Fallback failed', { cause: 'Its reply named no label.' }]]);
});

test('acknowledged feedback outlasts kill -9, and none is acknowledged while the store is away', async () => {
  const server = await serve('other@production');
  const post = async (text: string, label: unknown = 'refund') =>
    (await server.send('/feedback', { text, label })).status;
  expect([await post('a', 'refnud'), await post(' '), await post('a', null)]).toEqual([400, 400, 200]);
  await server.send('/feedback', { text: 'A.' }, 'DELETE');
  expect(await readFeedback(store, 'other')).toEqual([]);

  const folder = project.at('.tenfold/store/feedback');
  renameSync(folder, `${folder}-away`);
  writeFileSync(folder, '');
  expect(await post('b')).toBe(503);
  rmSync(folder);
  renameSync(`${folder}-away`, folder);

  const acknowledged: string[] = [];
  await Promise.allSettled(
    range(32).map(async (connection) => {
      for (let i = 0; (await post(`text ${connection} and ${i}`)) === 200; i++)
        if (acknowledged.push(`text ${connection} and ${i}`) === 100) server.child.kill('SIGKILL');
    }),
  );
  expect(acknowledged.length).toBeGreaterThanOrEqual(100);
  expect((await readFeedback(store, 'other')).map(({ text }) => text)).toEqual(expect.arrayContaining(acknowledged));
  await models.delete('other');
  expect(await store.list('feedback/other')).toEqual([]);
});

test('with --no-keep, no text is stored', async () => {
  const large = await largeModel(refunding);
  const before = await store.list('feedback');
  const server = await serve('desk@1', '--threshold', '1', '--fallback', large.url, '--no-keep');
  expect(await server.predict('a new text')).toMatchObject([REFUND]);
  expect((await server.send('/feedback', { text: 'a', label: 'refund' })).status).toBe(409);
  expect(await store.list('feedback')).toEqual(before);
});

test('a slow fallback holds up no other text, and its late answer serves the next request', async () => {
  let release: (() => unknown) | undefined;
  const large = await largeModel(refunding, [(...asked) => (release = () => refunding(...asked))]);
  const { ask } = fallbackAt(large.url, { waitMs: 1500 });
  const slow = Promise.all([ask('slow'), ask('Slow')]);
  await until(() => release, new Promise(() => undefined));
  expect(await Promise.race([slow, ask('quick')])).toMatchObject([REFUND]);
  expect(await slow).toMatchObject([[SILENT], [SILENT]]);
  release!();
  expect([await ask('slow'), large.requests.length]).toMatchObject([[REFUND], 2]);
});

test("a failing fallback ends in silence, logs no text, and does not use up the day's requests", async () => {
  const failing: Answer = (response, { prompt }) => response.writeHead(400).end(prompt.slice(-30));
  const large = await largeModel(failing, [failing, refunding]);
  const { ask, logged } = fallbackAt(large.url);
  expect([await ask('wombat'), await ask('wombat')]).toMatchObject([[SILENT], [REFUND]]);
  for (const i of range(20)) expect(await ask(`wombat ${i}`)).toMatchObject([SILENT]);
  expect(large.requests).toHaveLength(7);
  expect(JSON.stringify(logged)).toMatch(/^(?!.*wombat).*status 400/);
});

test("training learns from feedback, where a person's label outranks the fallback's, which is never scored on", async () => {
  const save = (text: string, label: string | null, source: 'person' | 'fallback') =>
    saveFeedback(store, 'shop', { text, label, source });
  for (const i of range(30)) {
    await save(`said ${i}`, 'refund', 'person');
    for (const text of [`said ${i}`, `guessed ${i}`]) await save(text, 'log_in', 'fallback');
  }
  await save('guessed 0', null, 'person');
  await save('guessed 1', 'gone', 'person');
  await save('where is my order', 'log_in', 'fallback');

  const rowsOf = async (...ids: (string | undefined)[]) =>
    (await Promise.all(ids.map(async (id) => (id ? store.getJson<Example[]>(id) : [])))).flat();
  const labelsOf = (rows: Example[], start: string) =>
    rows.filter(({ text }) => text.startsWith(start)).map(({ label }) => label);
  for (const [command, test] of [['train'], ['train', project.at('test.csv')], ['run']] as const) {
    const { specs } = await runner.plan(command, project.at('train.csv'), { register: 'shop', model: ['svm'], test });
    const [{ samples, final }] = specs;
    const trained = await rowsOf(final!.train);
    const held = await rowsOf(...samples.flatMap(({ dev, test }) => [dev, test]));
    expect(labelsOf(trained, 'guessed')).toEqual(range(28).map(() => 'log_in'));
    expect(labelsOf(held, 'guessed')).toEqual([]);
    expect(new Set([...labelsOf(trained, 'said'), ...labelsOf(held, 'said')])).toEqual(new Set(['refund']));
    if (test) expect(labelsOf(trained, 'where is my order')).toEqual([]);
    else expect(labelsOf(await rowsOf(samples[0].test), 'said')).not.toEqual([]);
  }
  project.write({ 'scoped.csv': 'text,label\nguessed 2,oos\nwhere is my order,track_parcel\n' });
  const options = project.placed({ register: 'shop', test: 'scoped.csv', outOfScope: 'oos' });
  const [scoped] = (await runner.plan('train', project.at('train.csv'), options)).specs;
  expect(labelsOf(await rowsOf(scoped.final!.train), 'guessed')).toHaveLength(27);
  expect(await rowsOf(scoped.offTopic)).toMatchObject([{ text: 'guessed 0' }]);
  expect(scoped.outOfScope!.assumed).toBeCloseTo(3 / (29 + 3));

  const { run } = await project.train('train.csv', { register: 'shop', model: ['svm'] });
  expect((await models.show('shop')).versions).toMatchObject([{ run }]);
});
