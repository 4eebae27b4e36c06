import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { temporalBinary } from '../../src/client/server/binary.js';
import { databaseIn, startDevServer, stopDevServer } from '../../src/client/server/dev-server.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

test('a launch that fails leaves the database, and a program that has the remembered id', async () => {
  const folder = scratch();
  const other = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
  writeFileSync(join(folder, 'server.txt'), `${other.pid} 7233`);
  writeFileSync(databaseIn(folder), 'schedules');
  const failing = join(folder, 'failing');
  writeFileSync(failing, '#!/bin/sh\necho out of memory >&2\nexit 1\n', { mode: 0o755 });
  await expect(startDevServer(failing, folder)).rejects.toThrow('out of memory');
  expect(readFileSync(databaseIn(folder), 'utf8')).toBe('schedules');
  other.stdin.end();
  expect(await once(other, 'exit')).toEqual([0, null]);
});

test('a damaged database is set aside, and a server that has lost its host is stopped', async () => {
  const folder = scratch();
  const binary = await temporalBinary(readSettings(process.env));
  writeFileSync(databaseIn(folder), 'rot'.repeat(2_000));
  const orphan = await startDevServer(binary, folder);
  const ended = once(orphan.child, 'exit');
  await stopDevServer(await startDevServer(binary, folder), folder);
  expect(await ended).toEqual([null, 'SIGKILL']);
  expect(readFileSync(`${databaseIn(folder)}.damaged`, 'utf8')).toMatch(/^rot/);
});
