// What Tenfold last wrote at each path, as hashes. A lost receipt costs only a --force.
import { mkdir, readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { writeAtomically } from '../../base/atomic-file.js';
import { hashFiles, hashOf, sha256 } from '../../base/hash.js';

const receiptOf = (cache: string, path: string) => join(cache, 'written', sha256(path));
const readReceipt = (cache: string, path: string) => readFile(receiptOf(cache, path), 'utf8').catch(() => undefined);

async function fingerprint(paths: readonly string[]): Promise<string> {
  const hashes: string[] = [];
  for (const path of paths.toSorted()) {
    if (!(await stat(path)).isDirectory()) hashes.push(await hashFiles([path]));
    else hashes.push(basename(path), await fingerprint((await readdir(path)).map((name) => join(path, name))));
  }
  return hashOf(hashes);
}

export async function hasReceipt(cache: string, path: string): Promise<boolean> {
  return (await readReceipt(cache, path)) !== undefined;
}

/** `contents` is the file itself, or the parts of a folder. */
export async function isUnchanged(cache: string, path: string, contents: readonly string[]): Promise<boolean> {
  return (await readReceipt(cache, path)) === (await fingerprint(contents).catch(() => null));
}

export async function saveReceipt(cache: string, path: string, contents: readonly string[]): Promise<void> {
  const receipt = receiptOf(cache, path);
  try {
    await mkdir(cache, { recursive: true });
    await mkdir(dirname(receipt), { recursive: true, mode: 0o700 });
    await writeAtomically(receipt, await fingerprint(contents));
  } catch {
    // The output is written, and a cache may be read-only.
  }
}
