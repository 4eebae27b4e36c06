// File systems that this machine lacks, by their answers to `link` and `rename`.
import * as fs from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, expect, jest, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { scratchFolders } from '../support/scratch.js';

const refusal = () => Promise.reject(Object.assign(new Error('EPERM'), { code: 'EPERM' }));
const rename = jest.fn(fs.rename);
// p-retry takes only an Error, which those of Node.js are not within jest.
const writeFile: typeof fs.writeFile = (...what) =>
  fs.writeFile(...what).catch((error: object) => Promise.reject(Object.assign(new Error(), error)));
jest.unstable_mockModule('node:fs/promises', () => ({ ...fs, link: refusal, rename, writeFile }));
const { createAtomically, writeAtomically } = await import('../../src/base/atomic-file.js');

const scratch = scratchFolders();
afterEach(() => void jest.restoreAllMocks());

test('without hard links, exactly one of racing creators still wins', async () => {
  const folder = scratch();
  const won = await Promise.all(range(10).map((i) => createAtomically(join(folder, 'key'), String(i))));
  expect(won.filter(Boolean)).toHaveLength(1);
  expect(await fs.readFile(join(folder, 'key'), 'utf8')).toBe(String(won.indexOf(true)));
  expect(await fs.readdir(folder)).toEqual(['key']);
});

test('a lock that a crash left is broken', async () => {
  const folder = scratch();
  await fs.writeFile(join(folder, '.key.lock.tmp'), '');
  let clock = Date.now();
  jest.spyOn(Date, 'now').mockImplementation(() => (clock += 4_000));
  expect(await createAtomically(join(folder, 'key'), 'mine')).toBe(true);
});

test('on Windows, a file that is open is replaced once it is closed', async () => {
  const path = join(scratch(), 'key');
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  rename.mockImplementationOnce(refusal).mockImplementationOnce(refusal);
  await writeAtomically(path, 'new').finally(() => Object.defineProperty(process, 'platform', { value: platform }));
  expect(await fs.readFile(path, 'utf8')).toBe('new');
});
