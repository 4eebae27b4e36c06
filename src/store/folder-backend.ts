import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createAtomically, writeAtomically } from '../base/atomic-file.js';
import { unlessMissing } from '../base/errors.js';
import type { Backend } from './backend.js';

const KEY = /^[\w-]+(\/[\w-]+)*$/;

export function folderBackend(root: string): Backend {
  const pathOf = (key: string) => {
    if (!KEY.test(key)) throw new Error(`${JSON.stringify(key)} is not a store key.`);
    return join(root, key);
  };
  return {
    read: async (key) => unlessMissing(readFile(pathOf(key))),
    write: async (key, bytes) => writeAtomically(pathOf(key), bytes),
    create: async (key, bytes) => createAtomically(pathOf(key), bytes),
    async list(prefix) {
      const entries = (await unlessMissing(readdir(pathOf(prefix), { withFileTypes: true }))) ?? [];
      const keys = entries.filter((entry) => entry.isFile()).map(({ name }) => `${prefix}/${name}`);
      return keys.filter((key) => KEY.test(key)).sort();
    },
    delete: async (key) => rm(pathOf(key), { force: true }),
  };
}
