// The examples, with the real default weights.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { loadModel, type ClassPrediction } from '../../src/api/index.js';
import { sum } from '../../src/base/collections.js';
import { listen } from '../../src/serve/listen.js';
import { launchBrowser } from '../support/browser.js';
import { scratchFolders } from '../support/scratch.js';

const root = scratchFolders()();
const folder = join(root, 'model');
const TEXTS = ['has it shipped yet', 'give me back what I paid 💸', 'the site rejects my login'];
const node = (...args: string[]) =>
  execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8', env: process.env });
let expected: object[];

beforeAll(async () => {
  expect(node(resolve('examples/train.mjs'), folder)).toContain('"has it shipped yet" is track');
  const predictions = (await (await loadModel(folder)).predict(TEXTS)) as ClassPrediction[];
  expect(predictions.map(({ label }) => label)).toEqual(['track', 'refund', 'account']);
  expected = predictions.map(({ label, probability }) => ({ label, probability: expect.closeTo(probability, 3) }));
});

test('the script leaves only a small export, which runs in Node.js with no package installed', () => {
  expect(readdirSync(root)).toEqual(['model']);
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  expect(sum(names.map((name) => statSync(join(folder, name)).size))).toBeLessThan(25e6);
  const lines = node('model/predict.mjs', ...TEXTS)
    .trim()
    .split('\n');
  expect(lines.map((line) => JSON.parse(line) as unknown)).toMatchObject(expected);
});

const WORKER = `import { loadModel } from './model/index.js';
onmessage = async ({ data }) => postMessage(await (await loadModel()).predict(data));`;

test('the page classifies as you type, a worker answers as Node.js does, and neither asks another site', async () => {
  copyFileSync('examples/web/index.html', join(root, 'index.html'));
  writeFileSync(join(root, 'worker.js'), WORKER);
  const server = await listen(new Hono().get('*', serveStatic({ root })), '127.0.0.1', 0);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    const origins = new Set<string>();
    page.context().on('request', (request) => origins.add(new URL(request.url()).origin));
    await page.goto(server.origin);
    await page.getByRole('textbox').fill(TEXTS[1], { timeout: 120_000 });
    expect(await page.getByRole('listitem').first().textContent()).toBe('refund');
    const inWorker = `new Promise((resolve) => {
      const worker = new Worker('worker.js', { type: 'module' });
      worker.onmessage = ({ data }) => resolve(data);
      worker.postMessage(${JSON.stringify(TEXTS)});
    })`;
    expect(await page.evaluate(inWorker)).toMatchObject(expected);
    expect([...origins]).toEqual([server.origin]);
  } finally {
    await browser.close();
    server.close();
  }
});

/** The lines that must not compile end in a comment. */
const PROGRAM = `import { train } from 'tenfold';
import { loadModel, type Label } from './model/index.js';

const [{ label }] = await (await loadModel()).predict(['a text']);
const known: 'track' | 'refund' | 'account' | null = label;
const misspelt: Label = 'trak'; //
const classes = await train([{ text: 'a', label: 'yes' }, { text: 'b', label: 'no' }, { text: 'c', label: 'other' }], { outOfScope: 'other' });
const [first] = await classes.predict(['a']);
console.log(known, first.label === 'yes', first.probabilities.no, classes.score.low);
console.log(first.label === 'yse'); //
console.log(first.label === 'other'); //
console.log(first.spans); //
const [tagged] = await (await train([{ text: 'a', labels: ['x', 'y'] }])).predict(['a']);
tagged.labels.includes('y');
tagged.labels.includes('z'); //
const bot = await train([{ text: 'hi', label: 'greet' }, { text: 'to Bonn', label: 'fly', spans: [{ start: 3, end: 7, type: 'city' }] }]);
const [both] = await bot.predict(['a']);
console.log(both.label === 'greet', both.spans.some(({ type }) => type === 'city'));
both.spans.some(({ type }) => type === 'town'); //
const [found] = await (await train([{ text: 'Bonn', spans: [{ start: 0, end: 4, type: 'city' }] }])).predict(['a']);
console.log(found.spans.map(({ type }): 'city' => type));
console.log(found.label); //
`;

test('labels and entity types are literal types, of rows and of an export', () => {
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(resolve('.'), join(root, 'node_modules', 'tenfold'));
  writeFileSync(join(root, 'main.mts'), PROGRAM);
  const flags = '--noEmit --strict --noUncheckedIndexedAccess --module nodenext'.split(' ');
  const tsc = [resolve('node_modules/typescript/bin/tsc'), ...flags, 'main.mts'];
  const { stdout } = spawnSync(process.execPath, tsc, { cwd: root, encoding: 'utf8' });
  const wrong = PROGRAM.split('\n').flatMap((line, i) => (line.endsWith('//') ? `main.mts(${i + 1}` : []));
  expect(stdout.match(/^\S+\(\d+/gm)).toEqual(wrong);
});
