import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import pMap from 'p-map';
import { BUCKET, Stack } from '../../infra/stack.js';
import { range, sum } from '../../src/base/collections.js';
import { folderBackend } from '../../src/store/folder-backend.js';
import { LocalCopies } from '../../src/store/local-copies.js';
import { s3Backend } from '../../src/store/s3-backend.js';
import { blobKey, MissingBlobError, READS, Store } from '../../src/store/store.js';
import { scratchFolders } from '../support/scratch.js';
import { sharedStack } from '../support/servers.js';

const bytes = (text: string) => Buffer.from(text);
let stack: Stack;
// Hooks run in this order, so the server stops before its folder is deleted.
afterAll(() => stack.stop());
const scratch = scratchFolders();
let opened = 0;
beforeAll(async () => {
  stack = await sharedStack(scratch());
  Object.assign(process.env, stack.env);
});

const freshUrl = () => `s3://${BUCKET}/a prefix/${++opened}`;
const bucket = (url = freshUrl(), copies = scratch(), mostBytes = 2 ** 30) =>
  s3Backend(url, new LocalCopies(copies, mostBytes, url));

describe.each([
  ['a folder', () => folderBackend(scratch())],
  ['a bucket', () => bucket()],
])('%s', (_, open) => {
  test('reads, lists and deletes what was written, and nothing outside its root', async () => {
    const backend = open();
    for (const key of ['runs/b', 'runs/a', 'runs/deeper/c', 'runs-not/d']) await backend.write(key, bytes(key));
    const listed = await backend.list('runs');
    expect(listed).toMatchObject([{ key: 'runs/a', size: 6 }, { key: 'runs/b' }, { key: 'runs/deeper/c' }]);
    expect((await backend.stat('runs/a'))!.modified).toBeLessThanOrEqual(listed[0].modified);
    expect(await backend.read('runs/b')).toEqual(bytes('runs/b'));
    await backend.delete('runs/b');
    await backend.delete('runs/b');
    const absent = [backend.read('runs/b'), backend.stream('runs/b'), backend.stat('runs/b'), backend.list('none')];
    expect(await Promise.all(absent)).toEqual([undefined, undefined, undefined, []]);
    await expect(backend.read('../up')).rejects.toThrow('not a store key');
  });

  test('lets exactly one of racing creators win', async () => {
    const backend = open();
    const won = await Promise.all(range(5).map((i) => backend.create('key', bytes(String(i)))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await backend.read('key')).toEqual(bytes(String(won.indexOf(true))));
    await new Store(backend).assertAtomic();
  });

  test('lists past one page', async () => {
    const backend = open();
    const keys = range(1_010).map((i) => `many/${1_000 + i}`);
    await pMap(keys, (key) => backend.write(key, bytes('')), READS);
    expect((await backend.list('many')).map(({ key }) => key)).toEqual(keys);
  });

  test('streams a file of several parts, and keeps the old bytes if the stream breaks', async () => {
    const backend = open();
    const folder = scratch();
    const content = randomBytes(18 * 2 ** 20);
    const store = new Store(backend);
    writeFileSync(join(folder, 'in'), content);
    const id = await store.putFile(join(folder, 'in'));
    async function* breaking() {
      yield await Promise.resolve(Buffer.alloc(17 * 2 ** 20));
      throw new Error('cut');
    }
    await expect(backend.write(blobKey(id), breaking())).rejects.toThrow();
    await store.saveFile(id, join(folder, 'out'));
    expect(content.equals(readFileSync(join(folder, 'out')))).toBe(true);
    await backend.write(blobKey(id), bytes('rot'));
    expect(await buffer((await backend.stream(blobKey(id)))!)).toEqual(bytes('rot'));
    await expect(store.saveFile(id, join(folder, 'again'))).rejects.toThrow(MissingBlobError);
    expect(existsSync(join(folder, 'again'))).toBe(false);
  });
});

test('local copies stay within their bound, and hide no change, deletion or damage', async () => {
  const url = freshUrl();
  const copies = scratch();
  const mine = bucket(url, copies, 350_000);
  const theirs = bucket(url);
  const holds = async (key: string, expected: number) =>
    Buffer.alloc(100_000, expected).equals((await mine.read(key))!);
  for (const i of range(6)) await theirs.write(`k${i}`, Buffer.alloc(100_000, i));
  for (const i of range(6)) expect(await holds(`k${i}`, i)).toBe(true);
  const files = readdirSync(copies)
    .filter((name) => !name.startsWith('.'))
    .map((name) => join(copies, name));
  expect([files.length, sum(files.map((file) => statSync(file).size)) <= 350_000, await holds('k5', 5)]).toEqual([
    3,
    true,
    true,
  ]);
  await theirs.write('k5', Buffer.alloc(100_000, 9));
  await theirs.delete('k4');
  expect([await holds('k5', 9), await mine.read('k4')]).toEqual([true, undefined]);
  for (const file of files) writeFileSync(file, readFileSync(file).fill(7, 200));
  expect(await holds('k5', 9)).toBe(true);
});

test('local copies are private, and go once a sweep elsewhere has removed their objects', async () => {
  const url = freshUrl();
  const copies = join(scratch(), 'copies');
  const worker = new Store(bucket(url, copies));
  const caller = new Store(bucket(url));
  const held = () => readdirSync(copies).filter((name) => !name.startsWith('.'));
  const ids = await pMap(range(3), (i) => caller.put(Buffer.alloc(100_000, i)));
  for (const id of ids) await worker.get(id);
  writeFileSync(join(copies, 'f'.repeat(64)), 'a copy of release 0.3.0');
  await worker.tidy();
  expect([held().length, statSync(copies).mode & 0o777]).toEqual([3, 0o700]);
  await caller.sweep((remove) => remove(blobKey(ids[0])));
  await worker.tidy();
  expect(held()).toHaveLength(2);
  await caller.sweep((remove) => remove(blobKey(ids[1])));
  await new Store(bucket(url, copies)).getRef('runs/any');
  expect(held()).toEqual([expect.stringContaining(ids[2])]);
  await worker.dropCopies();
  expect(held()).toEqual([]);
});

test('a store that overwrites in place of refusing is turned down', async () => {
  const careless = { ...folderBackend(scratch()), create: () => Promise.resolve(true) };
  await expect(new Store(careless).assertAtomic()).rejects.toThrow('conditional writes');
});
