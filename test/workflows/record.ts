// Records the histories that replay.test.ts replays, on tiny checkpoints: npm run record:histories
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Client, Connection } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { startDevServer, stopDevServer } from '../../src/client/server/dev-server.js';
import { RUN_VERSION } from '../../src/base/step.js';
import { until } from '../support/cli.js';
import { FILES } from '../support/data.js';
import { mockEndpoint, paraphrasing } from '../support/endpoint.js';
import { Project } from '../support/project.js';

const HISTORIES = 'test/fixtures/histories';
const root = mkdtempSync(join(tmpdir(), 'tenfold-record-'));
const project = await new Project(root).withTemporal();
// Not the embedded server, whose histories are sealed.
const server = await startDevServer(project.env.TENFOLD_TEMPORAL_BINARY, root);
const address = `127.0.0.1:${server.port}`;
project.env.TEMPORAL_ADDRESS = address;
const endpoint = await mockEndpoint(paraphrasing, [(response) => response.writeHead(400).end()]);

const asked = { name: 'lambada-paper', generator: endpoint.url };
const data = [
  { ...FILES.classification, model: 'svm', perClass: 1, augmenter: [asked, 'lambada', 'eda'] },
  { name: 'folds', train: 'train.csv', model: 'svm', augmenter: 'none' },
  { name: 'cities', ...FILES.ner, model: 'bert-crf', augmenter: 'lambada' },
];
project.write({ 'grid.yaml': JSON.stringify({ data }) });
const command = (line: string) => project.json(...line.split(' '));
const worker = project.start('worker');
try {
  await until(() => project.refs('workers').length > 0, worker.ended);
  // The endpoint refuses once, so the first run has a cell that fails.
  await project.run('run', 'grid.yaml');
  await command('resume');
  await command('augment train.conll --augmenter mr');
  await command('schedule create desk train.csv --test test.csv --model svm --augmenter none --cron @yearly');
  await command('schedule trigger desk');
  await until(() => project.refs('firings').length > 0, worker.ended);

  const connection = await Connection.connect({ address });
  const histories = [];
  for await (const { workflowId, history } of new Client({ connection }).workflow.list().intoHistories()) {
    histories.push({ workflowId, history: JSON.parse(historyToJSON(history!)) as unknown });
  }
  await connection.close();
  const json = JSON.stringify(histories, (key, value: unknown) => (key === 'stackTrace' ? undefined : value));
  rmSync(HISTORIES, { recursive: true, force: true });
  mkdirSync(HISTORIES);
  writeFileSync(`${HISTORIES}/${RUN_VERSION}.json.gz`, gzipSync(json.replaceAll(`@${hostname()}`, '')));
} finally {
  worker.child.kill('SIGTERM');
  await worker.ended;
  endpoint.close();
  await stopDevServer(server, root);
  rmSync(root, { recursive: true });
}
