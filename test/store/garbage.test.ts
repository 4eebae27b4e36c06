import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, jest, test } from '@jest/globals';
import { hashFiles } from '../../src/base/hash.js';
import { readSettings } from '../../src/base/settings.js';
import { planCleanUp } from '../../src/client/clean-up.js';
import { servicesFor } from '../../src/runs/services.js';
import type { Backend } from '../../src/store/backend.js';
import { folderBackend } from '../../src/store/folder-backend.js';
import { blobKey, Store } from '../../src/store/store.js';
import { upload } from '../../src/store/uploads.js';
import { findGarbage, removeGarbage } from '../../src/runs/garbage.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
afterEach(() => void jest.restoreAllMocks());

/** A store with one old step that no run uses. */
async function withUnusedStep() {
  const root = scratch();
  const backend = folderBackend(root);
  const store = new Store(backend);
  const id = await store.putJson('rows');
  await store.setRef('steps/key', { result: { rows: id } });
  for (const key of [blobKey(id), 'steps/key']) utimesSync(join(root, key), 1, 1);
  return { root, backend, store, id };
}

test('a step that a run takes up while gc waits for an answer stays, with its result', async () => {
  const { store, id } = await withUnusedStep();
  const shown = await findGarbage(store);
  expect(shown.entries).toHaveLength(2);
  await store.setRef('runs/a', {});
  await store.setRef('uses/a/key', null);
  await removeGarbage(store, shown);
  expect([await store.getJson(id), await store.list('steps')]).toMatchObject(['rows', [{ key: 'steps/key' }]]);
});

test('a blob that is stored again between the last check and its deletion is not lost', async () => {
  const { backend, store, id } = await withUnusedStep();
  let storing: Promise<string> | undefined;
  const racing: Backend = {
    ...backend,
    async delete(key) {
      if (key === blobKey(id)) {
        await new Promise((written) => {
          const write: Backend['write'] = (...what) => backend.write(...what).then(written);
          storing = new Store({ ...backend, write }).putJson('rows');
        });
      }
      await backend.delete(key);
    },
  };
  await removeGarbage(new Store(racing), await findGarbage(store));
  expect([await storing, await store.getJson(id)]).toEqual([id, 'rows']);
});

test('a run that is started again before its deletion is confirmed stays whole', async () => {
  const { root, store, id } = await withUnusedStep();
  await store.setRef('runs/a', { rows: id });
  await store.setRef('outcomes/a', { state: 'finished' });
  utimesSync(join(root, 'runs/a'), 1, 1);
  const shown = await findGarbage(store, ['a']);
  await store.setRef('runs/a', { rows: id });
  await removeGarbage(store, shown);
  expect([await store.getRef('outcomes/a'), await store.getJson(id)]).toEqual([{ state: 'finished' }, 'rows']);
});

test('a sweep that has stalled deletes no more, and one that was killed holds no writer for ever', async () => {
  const { backend, store, id } = await withUnusedStep();
  let clock = Date.now();
  jest.spyOn(Date, 'now').mockImplementation(() => (clock += 20_000));
  await expect(store.sweep((remove) => remove(blobKey(id)))).rejects.toThrow('too slow');
  await backend.write('sweeps/killed', Buffer.of());
  await store.putJson('more');
  expect([await store.getJson(id), await store.list('sweeps')]).toEqual(['rows', []]);
});

test('gc leaves no empty folder and no half-written file', async () => {
  const { root, store } = await withUnusedStep();
  mkdirSync(join(root, 'cells/gone'), { recursive: true });
  const half = join(root, 'cells/gone/.0-0-0-0.1.tmp');
  writeFileSync(half, 'a text');
  utimesSync(half, 1, 1);
  await removeGarbage(store, await findGarbage(store));
  expect([existsSync(half), readdirSync(root).sort()]).toEqual([false, ['clock', 'swept']]);
});

test("a machine's download of an uploaded model goes once no store that used it has it", async () => {
  const cache = scratch();
  const file = join(scratch(), 'vectors.txt');
  writeFileSync(file, 'wombat 1 2');
  const revision = await hashFiles([file]);
  const homes = [scratch(), scratch()].map((home) => readSettings({ TENFOLD_HOME: home, TENFOLD_CACHE: cache }));
  let path = '';
  for (const { store, models } of homes.map((each) => servicesFor(each))) {
    await upload(store, revision, [['vectors.txt', file]]);
    path = await models.vectors({ name: file, revision });
  }
  const kept = [];
  for (const settings of homes) {
    await (await planCleanUp({ all: true }, settings)).remove();
    kept.push(existsSync(path));
  }
  expect([kept, existsSync(file)]).toEqual([[true, false], true]);
});
