// An export in Chromium, one text at a time, beside Tenfold's own answers in Node.js:
//   npx tsx bench/browser.ts FOLDER FILE
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { quantile } from '../src/base/collections.js';
import { loadModel } from '../src/client/models.js';
import type { Prediction } from '../src/data/example.js';
import { readTextList } from '../src/formats/texts.js';
import { listen } from '../src/serve/listen.js';
import { launchBrowser } from '../test/support/browser.js';

const TEXTS = 1_000;

const [root, file] = process.argv.slice(2);
const all = await readTextList(file);
const texts = all.filter((_, i) => i % Math.ceil(all.length / TEXTS - 1 || 1) === 0).slice(0, TEXTS);
const expected: Prediction[] = await (await loadModel(root)).predict(texts);

const app = new Hono().get('/', (c) => c.html('')).get('*', serveStatic({ root }));
const server = await listen(app, '127.0.0.1', 0);
const browser = await launchBrowser();
const page = await browser.newPage();
const origins = new Set<string>();
page.on('request', (request) => origins.add(new URL(request.url()).origin));
await page.goto(server.origin);
const { loading, answers } = await page.evaluate<{
  loading: number;
  answers: { label: string; time: number }[];
}>(`(async () => {
  let start = performance.now();
  const model = await (await import('./index.js')).loadModel();
  const loading = performance.now() - start;
  const answers = [];
  for (const text of ${JSON.stringify(texts)}) {
    start = performance.now();
    const [{ label }] = await model.predict([text]);
    answers.push({ label, time: performance.now() - start });
  }
  return { loading, answers };
})()`);
await browser.close();
server.close();

const same = answers.filter(({ label }, i) => label === expected[i].label).length;
const times = answers.map(({ time }) => time);
console.log(`${same} of ${texts.length} labels are the same. It asked ${origins.size - 1} other sites.`);
console.log(`It loads in ${loading.toFixed(0)} ms, and the median text takes ${quantile(times, 0.5).toFixed(1)} ms.`);
