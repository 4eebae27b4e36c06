// Prints, as JSON, what this machine cannot provide and which test files need it. infra/test.js skips those.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Stack } from '../../infra/stack.js';
import { launchBrowser } from './browser.js';
import { exportPython } from './python.js';

async function tryServers(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'tenfold-needs-'));
  const stack = await Stack.open(folder);
  try {
    await stack.start();
  } finally {
    await stack.stop();
    rmSync(folder, { recursive: true });
  }
}

const NEEDS = [
  { what: 'an S3 server', users: /support\/(team|servers)\.js|infra\/stack\.js/, attempt: tryServers },
  { what: 'Chromium', users: /launchBrowser/, attempt: async () => (await launchBrowser()).close() },
  { what: 'Python', users: /support\/python\.js/, attempt: () => Promise.resolve(exportPython()) },
];

const tests = readdirSync('test', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.test.ts'));
const lacking = [];
for (const { what, users, attempt } of NEEDS) {
  try {
    await attempt();
  } catch (error) {
    const files = tests.map((name) => join('test', name)).filter((file) => users.test(readFileSync(file, 'utf8')));
    lacking.push({ what, why: (error as Error).message.split('\n')[0], files });
  }
}
console.log(JSON.stringify(lacking));
