// Feedback on 32 connections, while the server and its bucket are each killed with SIGKILL three times:
//   npx tsx bench/feedback-faults.ts
// It counts the acknowledged texts that the bucket then lacks. It needs dist/, and Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import getPort from 'get-port';
import { Stack } from '../infra/stack.js';
import { readDataset, readSettings } from '../src/api/index.js';
import { range } from '../src/base/collections.js';
import { readFeedback } from '../src/registry/feedback.js';
import { Runner } from '../test/support/runner.js';

const CONNECTIONS = 32;
const KILLS = 3;
/** Acknowledged between one fault and the next. */
const STRETCH = 200;
const FILE = 'examples/requests.csv';

const folder = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
const stack = await Stack.open(folder);
const port = String(await getPort({ host: '127.0.0.1' }));
const [{ label }] = (await readDataset(FILE)).examples;
const acknowledged: string[] = [];
const statuses = new Map<number, number>();
let isOver = false;

const serve = () =>
  spawn(process.execPath, ['dist/cli/main.js', 'serve', 'desk@1', '--port', port], { stdio: 'ignore' });

async function post(connection: number): Promise<void> {
  for (let i = 0; !isOver; i++) {
    const text = `text ${connection} and ${i}`;
    const sending = fetch(`http://127.0.0.1:${port}/feedback`, {
      method: 'POST',
      body: JSON.stringify({ text, label }),
    });
    const status = await sending.then((response) => response.text().then(() => response.status)).catch(() => 0);
    statuses.set(status, (statuses.get(status) ?? 0) + 1);
    if (status === 200) acknowledged.push(text);
    else await setTimeout(250);
  }
}

async function stretch(): Promise<void> {
  for (const end = acknowledged.length + STRETCH; acknowledged.length < end;) await setTimeout(5);
}

try {
  await stack.startS3();
  Object.assign(process.env, stack.env, { TENFOLD_HOME: join(folder, 'home'), TEMPORAL_ADDRESS: '' });
  const runner = new Runner(readSettings(process.env));
  await runner.train(FILE, { model: ['svm'], register: 'desk' });
  let server = serve();
  const posting = Promise.all(range(CONNECTIONS).map(post));
  for (let kills = 0; kills < KILLS; kills++) {
    await stretch();
    await stack.killS3();
    await setTimeout(3000);
    await stack.startS3();
    await stretch();
    server.kill('SIGKILL');
    await once(server, 'exit');
    if (kills < KILLS - 1) server = serve();
  }
  isOver = true;
  await posting;
  const kept = new Set((await readFeedback(runner.own.store, 'desk')).map(({ text }) => text));
  console.log('Requests by status, with 0 for no answer:', Object.fromEntries(statuses));
  console.log(`Lost ${acknowledged.filter((text) => !kept.has(text)).length} of ${acknowledged.length} acknowledged.`);
} finally {
  await stack.stop();
  rmSync(folder, { recursive: true });
}
