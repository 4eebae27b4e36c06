import { mkdir, open, readdir, readFile, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import pRetry from 'p-retry';
import { createAtomically, removeAbandoned, writeAtomically } from '../base/atomic-file.js';
import { errorCode, unlessMissing } from '../base/errors.js';
import { OWNER_ONLY } from '../base/private-folder.js';
import { byKey, checkedKey, isKey, type Backend } from './backend.js';

/** A folder may be removed at any moment once it is empty, which would fail a recursive `readdir` as a whole. */
const entriesIn = async (folder: string) => (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [];

async function removeEmptyFolders(folder: string): Promise<void> {
  for (const entry of await entriesIn(folder)) {
    if (!entry.isDirectory()) continue;
    const path = join(folder, entry.name);
    await unlessMissing(removeAbandoned(path));
    await removeEmptyFolders(path);
    // It fails unless the folder is empty.
    await rmdir(path).catch(() => undefined);
  }
}

export function folderBackend(root: string): Backend {
  const pathOf = (key: string) => join(root, checkedKey(key));
  const entryOf = async (key: string) => {
    const stats = await unlessMissing(stat(pathOf(key)));
    return stats?.isFile() ? { key, size: stats.size, modified: stats.mtimeMs } : undefined;
  };

  async function keysUnder(prefix: string): Promise<string[]> {
    const entries = (await entriesIn(pathOf(prefix))).filter(({ name }) => isKey(name));
    const keys = await pMap(
      entries,
      (entry) => (entry.isDirectory() ? keysUnder(`${prefix}/${entry.name}`) : [`${prefix}/${entry.name}`]),
      { concurrency: 16 },
    );
    return keys.flat();
  }

  /** `tidy` may remove the folder before the file is opened, so before any of a stream is read. */
  function inFolder<T>(key: string, write: (path: string) => Promise<T>): Promise<T> {
    const attempt = async () => {
      await mkdir(dirname(pathOf(key)), { recursive: true, mode: OWNER_ONLY.folder });
      return write(pathOf(key));
    };
    return pRetry(attempt, { retries: 5, minTimeout: 1, shouldRetry: ({ error }) => errorCode(error) === 'ENOENT' });
  }

  return {
    read: async (key) => unlessMissing(readFile(pathOf(key))),
    stream: async (key) => (await unlessMissing(open(pathOf(key))))?.createReadStream(),
    write: (key, content) => inFolder(key, (path) => writeAtomically(path, content, OWNER_ONLY.file)),
    create: (key, bytes) => inFolder(key, (path) => createAtomically(path, bytes, OWNER_ONLY.file)),
    stat: entryOf,
    async list(prefix) {
      const entries = await pMap(await keysUnder(prefix), entryOf, { concurrency: 16 });
      return entries.filter((entry) => entry !== undefined).sort(byKey);
    },
    delete: async (key) => rm(pathOf(key), { force: true }),
    now: () => Date.now(),
    tidy: () => removeEmptyFolders(root),
  };
}
