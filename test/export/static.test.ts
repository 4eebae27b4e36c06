import { statSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { exportModel, loadModel, type ClassPrediction } from '../../src/api/index.js';
import { listen } from '../../src/serve/listen.js';
import { launchBrowser } from '../support/browser.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const project = new Project(scratchFolders()());

const PAGE = `<!doctype html>

<script type="module">
  import { predict } from './model/predict.mjs';
  document.body.textContent = JSON.stringify(await predict(['where is my order', 'I want a refund']));
</script>
<body></body>`;

test('a browser predicts with the export of a static model that a teacher taught', async () => {
  const options = { test: 'test.csv', unlabelled: 'texts.txt', effort: 'quick' as const };
  const { run } = await project.compare('train.csv', { ...options, model: ['static'], augmenter: ['self-training'] });
  const files = await exportModel(run, project.at('model'), { settings: project.runner.own.settings });
  expect(files.filter((name) => /onnx|encoder/.test(name))).toEqual([]);
  expect(statSync(project.at('model/trained.safetensors')).size).toBeLessThan(30_000);
  const model = await loadModel(project.at('model'));
  const expected = (await model.predict(['where is my order', 'I want a refund'])) as ClassPrediction[];
  expect(expected.map(({ label }) => label)).toEqual(['track_parcel', 'refund']);

  const app = new Hono()
    .get('/', (c) => c.html(PAGE))

    .get('/model/*', serveStatic({ root: project.path }));
  const server = await listen(app, '127.0.0.1', 0);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(server.origin);
    expect(JSON.parse((await page.getByText('probabilities').textContent())!)).toMatchObject(
      expected.map(({ label, probability }) => ({ label, probability: expect.closeTo(probability, 4) })),
    );
  } finally {
    await browser.close();
    server.close();
  }
});
