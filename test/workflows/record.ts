// Records the histories that replay.test.ts replays: npm run build && npx tsx test/workflows/record.ts
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Client, Connection } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { readSettings } from '../../src/base/settings.js';
import { SENTENCE_ENCODER } from '../../src/spec/pretrained.js';
import { RUN_VERSION } from '../../src/spec/step.js';
import { Folder, until } from '../support/cli.js';
import { mockEndpoint, paraphrasing } from '../support/endpoint.js';

const folder = new Folder(mkdtempSync(join(tmpdir(), 'tenfold-record-')));
const settings = readSettings({ ...process.env, TENFOLD_HOME: join(folder.path, '.tenfold') });
// The built one, since it starts a built process.
const { holdEmbeddedServer } = (await import(
  resolve('dist/client/server/embedded-server.js')
)) as typeof import('../../src/client/server/embedded-server.js');
const server = await holdEmbeddedServer(settings, console.error);
const endpoint = await mockEndpoint(paraphrasing, [(response) => response.writeHead(400).end()]);

const sentences = (...cities: string[]) => cities.map((city) => `to\tO\n${city}\tB-city\n\n`).join('');
const rows = (...texts: string[]) =>
  `text,label\n${texts.map((text, i) => `${text},${['parcel', 'refund'][i % 2]}\n`).join('')}`;
const asked = { name: 'lambada-paper', generator: endpoint.url };
folder.write({
  'train.csv': rows('where is it', 'pay me back', 'track my box', 'I want my money'),
  'test.csv': rows('is it on its way', 'return my payment'),
  'dev.csv': rows('has it shipped', 'money back now'),
  'train.conll': sentences('Bonn', 'Oslo'),
  'dev.conll': sentences('Rome'),
  'test.conll': sentences('Bern'),
  'grid.yaml': JSON.stringify({
    concurrency: 2,
    data: [
      {
        train: 'train.csv',
        dev: 'dev.csv',
        test: 'test.csv',
        model: 'svm',
        perClass: 1,
        augmenter: [asked, 'lambada', 'eda'],
      },
      { name: 'folds', train: 'train.csv', model: 'svm', augmenter: 'label-names' },
      {
        name: 'cities',
        train: 'train.conll',
        dev: 'dev.conll',
        test: 'test.conll',
        model: 'bilstm-crf',
        augmenter: 'mr',
      },
    ],
  }),
});
// The endpoint refuses once, so the first run has a cell that fails.
await folder.run('run', 'grid.yaml');
await folder.json('resume');
await folder.json('augment', 'train.conll', '--augmenter', 'mr', '-o', 'swapped.conll');
await folder.json('augment', 'train.conll', '--augmenter', 'lambada', '--encoder', SENTENCE_ENCODER);
await folder.json(
  'schedule',
  'create',
  'desk',
  'train.csv',
  '--test',
  'test.csv',
  '--model',
  'svm',
  '--augmenter',
  'none',
  '--cron',
  '@yearly',
);
await folder.json('schedule', 'trigger', 'desk');
const worker = folder.start('worker');
await until(() => folder.refs('firings').length > 0, worker.ended);
worker.child.kill('SIGTERM');
await worker.ended;

const connection = await Connection.connect({ address: server.address });
const histories = [];
for await (const { workflowId, history } of new Client({ connection }).workflow.list().intoHistories()) {
  histories.push({ workflowId, history: JSON.parse(historyToJSON(history!)) as unknown });
}
const json = JSON.stringify(histories, (key, value: unknown) => (key === 'stackTrace' ? undefined : value));
mkdirSync('test/fixtures/histories', { recursive: true });
writeFileSync(`test/fixtures/histories/${RUN_VERSION}.json.gz`, gzipSync(json.replaceAll(`@${hostname()}`, '')));
endpoint.close();
await connection.close();
await server.release();
rmSync(folder.path, { recursive: true });
