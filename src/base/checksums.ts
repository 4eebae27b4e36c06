import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { InputError, unlessMissing } from './errors.js';
import { hashFiles } from './hash.js';

/** The SHA-256 of each file, by its path within a folder, with forward slashes. */
export type Checksums = Record<string, string>;

export async function checksumsOf(folder: string, wanted: (name: string) => boolean): Promise<Checksums> {
  const checksums: Checksums = {};
  for (const name of (await readdir(folder, { recursive: true })).sort()) {
    const path = join(folder, name);
    if (wanted(name) && (await stat(path)).isFile()) checksums[name.replaceAll(sep, '/')] = await hashFiles([path]);
  }
  return checksums;
}

/** Throws unless `part`, a file or a folder within `folder`, is as it was when the checksums were taken. */
export async function assertUnchanged(folder: string, part: string, checksums: Checksums, remedy: string) {
  for (const [name, expected] of Object.entries(checksums)) {
    if (name !== part && !name.startsWith(`${part}/`)) continue;
    const path = join(folder, name);
    const found = await unlessMissing(hashFiles([path]));
    if (found !== expected) throw new InputError(`${path}: the file is ${found ? 'damaged' : 'missing'}; ${remedy}`);
  }
}
