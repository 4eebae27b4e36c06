import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { temporalBinary } from '../../src/client/server/binary.js';
import type { RunResult, Status } from '../../src/api/index.js';
import { Folder, processes, until } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const ROWS = resolve('examples/requests.csv');
const QUICK = ['run', ROWS, '--model', 'svm', '--augmenter', 'label-names'];
const SLOW = [
  'run',
  ROWS,
  '--test',
  resolve('examples/requests-test.csv'),
  '--shots',
  '5',
  '--model',
  'prototype',
  '--augmenter',
  'none',
];
const isTraining = (folder: Folder) => () => folder.isAt('training');

test('commands at once in one folder all finish, on a database that a crash left empty', async () => {
  const folder = new Folder(scratch());
  mkdirSync(join(folder.path, '.tenfold', 'server'), { recursive: true });
  writeFileSync(join(folder.path, '.tenfold', 'server', 'temporal.db'), '');
  writeFileSync(join(folder.path, '.tenfold', 'server', 'key'), 'k'.repeat(32));
  const [first, same, other] = await Promise.all(
    [QUICK, QUICK, [...QUICK, '--seed', '2']].map((args) => folder.json<RunResult>(...args)),
  );
  expect(same).toEqual(first);
  expect(other.run).not.toBe(first.run);
  expect((await folder.json<Status[]>('runs')).map(({ state }) => state)).toEqual(['finished', 'finished']);
  expect(folder.servers()).toEqual([]);
});

test('a server that opens its port and never answers is started again', async () => {
  const tools = scratch();
  const real = await temporalBinary(readSettings(process.env));
  const binary = join(tools, 'temporal');
  const tried = join(tools, 'tried');
  const silent = `require('net').createServer((s) => s.on('error', Boolean)).listen(process.argv[process.argv.indexOf('--port') + 1], '127.0.0.1')`;
  const script = `#!/bin/sh\n[ -e '${tried}' ] && exec '${real}' "$@"\ntouch '${tried}'\nexec '${process.execPath}' -e "${silent}" -- "$@"\n`;
  writeFileSync(binary, script, { mode: 0o755 });
  const folder = new Folder(scratch(), { TENFOLD_TEMPORAL_BINARY: binary });
  expect(await folder.json('augment', ROWS, '--augmenter', 'label-names', '-o', 'more.csv')).toMatchObject({
    written: 8,
  });
  expect([existsSync(tried), folder.servers()]).toEqual([true, []]);
});

test('Ctrl-C says how to go on, cancel stops the work, and resume finishes it', async () => {
  const folder = new Folder(scratch());
  const first = folder.start(...SLOW);
  await until(isTraining(folder), first.ended);
  process.kill(-first.pid, 'SIGINT');
  const stopped = await first.ended;
  const { run, state } = await folder.json<Status>('status');
  expect([stopped.code, state]).toEqual([130, 'interrupted']);
  expect(stopped.stderr).toContain(`tenfold resume ${run}`);
  expect([folder.servers(), processes().filter(({ group }) => group === first.pid)]).toEqual([[], []]);

  const second = folder.start('resume');
  await until(isTraining(folder), second.ended);
  expect(await folder.json<Status>('cancel', run.slice(0, 5))).toMatchObject({ state: 'cancelled' });
  expect(await second.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('was cancelled') });
  expect(folder.finished('train')).toBe(0);

  expect(await folder.json<RunResult>('resume', run)).toMatchObject({ run, results: [{ model: 'prototype' }] });
});

describe('bad input gives one message, and starts no server', () => {
  test.each([
    [['run', 'missing.csv'], 'missing.csv'],
    [['run', ROWS, '--label-column', 'topic'], 'topic'],
    [['augment', 'one.csv'], 'at least two classes'],
    [['augment', 'blank.csv'], 'no row has both a text'],
    [['run', ROWS, '--model', 'svn'], 'choose from bert'],
    [['run', ROWS, '--generator', './nowhere'], 'neither a folder nor'],
    [['run', ROWS, '--generator', 'sentence-transformers/all-MiniLM-L6-v2'], 'has the architecture bert'],
    [['augment', ROWS, '-o', ROWS], 'never overwritten'],
    [['augment', ROWS, '--per-class', '0'], 'asks for no rows'],
    [['run', ROWS, '--test', ROWS], 'No test row is left'],
    [['run', ROWS, '--sohts', '5'], 'unknown option'],
    [['status'], 'no runs here'],
  ])('%j', async (args, message) => {
    const folder = new Folder(scratch());
    writeFileSync(join(folder.path, 'one.csv'), 'text,label\nhello there,a\ngood morning,a\n');
    writeFileSync(join(folder.path, 'blank.csv'), 'text,label\n,a\n ,b\n');
    const { code, stdout, stderr } = await folder.run(...args);
    expect([code, stdout, existsSync(join(folder.path, '.tenfold', 'server'))]).toEqual([2, '', false]);
    expect(stderr.split('\n').filter((line) => line.startsWith('error: '))).toEqual([expect.stringContaining(message)]);
  });

  test('no network with an empty cache', async () => {
    const dead = createServer().listen(0, '127.0.0.1');
    await once(dead, 'listening');
    const env = {
      TENFOLD_CACHE: scratch(),
      HF_ENDPOINT: `http://127.0.0.1:${(dead.address() as AddressInfo).port}`,
      HF_TOKEN: 'hf_secret',
    };
    await once(dead.close(), 'close');
    const { code, stdout, stderr } = await new Folder(scratch(), env).run('run', ROWS, '--json');
    expect([code, JSON.parse(stdout)]).toEqual([1, { error: expect.stringContaining('is not downloaded yet') }]);
    expect(stderr).not.toContain('hf_secret');
  });
});
