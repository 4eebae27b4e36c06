import { open, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import pMap from 'p-map';
import { createAtomically, writeAtomically } from '../base/atomic-file.js';
import { unlessMissing } from '../base/errors.js';
import { byKey, checkedKey, isKey, type Backend } from './backend.js';

export function folderBackend(root: string): Backend {
  const pathOf = (key: string) => join(root, checkedKey(key));
  const entryOf = async (key: string) => {
    const stats = await unlessMissing(stat(pathOf(key)));
    return stats?.isFile() ? { key, size: stats.size, modified: stats.mtimeMs } : undefined;
  };
  return {
    read: async (key) => unlessMissing(readFile(pathOf(key))),
    stream: async (key) => (await unlessMissing(open(pathOf(key))))?.createReadStream(),
    write: async (key, content) => writeAtomically(pathOf(key), content),
    create: async (key, bytes) => createAtomically(pathOf(key), bytes),
    stat: entryOf,
    async list(prefix) {
      const names = (await unlessMissing(readdir(pathOf(prefix), { recursive: true }))) ?? [];
      const keys = names.map((name) => `${prefix}/${name.replaceAll(sep, '/')}`).filter(isKey);
      return (await pMap(keys, entryOf, { concurrency: 16 })).filter((entry) => entry !== undefined).sort(byKey);
    },
    delete: async (key) => rm(pathOf(key), { force: true }),
  };
}
