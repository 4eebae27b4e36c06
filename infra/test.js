// Lints and tests side by side, and fails if either does.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const args = process.argv.slice(2);
// A larger young generation saves about a seventh of the time of both.
const HEAP = '--max-semi-space-size=64';
const lint = spawn('npm run --silent lint', {
  shell: true,
  stdio: 'inherit',
  env: { ...process.env, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} ${HEAP}` },
});

// CI skips nothing, and neither does a run of chosen tests.
const probe = () =>
  execFileSync(process.execPath, ['--import', 'tsx', 'test/support/needs.ts'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
const lacking = process.env.CI || args.length > 0 ? [] : JSON.parse(probe());
const skipped = lacking.flatMap(({ files }) => files.map((file) => `--testPathIgnorePatterns=${file}`));

const env = { ...process.env, TENFOLD_TEST_SERVERS: mkdtempSync(join(tmpdir(), 'tenfold-servers-')) };
const servers = spawn(process.execPath, ['--import', 'tsx', 'test/support/servers.ts', 'serve'], {
  stdio: ['pipe', 'ignore', 'inherit'],
  env,
});
const serversEnded = once(servers, 'exit');

const nodeFlags = [HEAP, '--experimental-vm-modules', '--no-warnings'];
const jest = [...nodeFlags, 'node_modules/jest/bin/jest.js', ...args, ...skipped];
const children = { lint, jest: spawn(process.execPath, jest, { stdio: 'inherit', env }) };
await Promise.all(Object.values(children).map((child) => once(child, 'exit')));
servers.stdin.end();
await serversEnded;
rmSync(env.TENFOLD_TEST_SERVERS, { recursive: true });
for (const { what, why, files } of lacking) console.error(`Skipped for want of ${what}: ${files.join(', ')}\n  ${why}`);
for (const [name, { exitCode }] of Object.entries(children)) {
  if (exitCode === 0) continue;
  console.error(`${name} failed.`);
  process.exitCode = 1;
}
