import { randomUUID } from 'node:crypto';
import { link, mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { errorCode, unlessMissing } from './errors.js';

const ABANDONED_AFTER_MS = 600_000;

type Content = Uint8Array | string | AsyncIterable<Uint8Array>;

async function viaTemporaryFile(path: string, content: Content, publish: typeof rename): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.${basename(path)}.${randomUUID()}.tmp`);
  try {
    await writeFile(temporary, content, { flush: true });
    await publish(temporary, path);
  } catch (error) {
    if (errorCode(error) !== 'ENOSPC') throw error;
    const message = `The disk that holds ${dirname(path)} is full. Free some space, then run the same command again.`;
    throw Object.assign(new Error(message, { cause: error }), { code: 'ENOSPC' });
  } finally {
    await rm(temporary, { force: true });
  }
}

/** A reader sees the old file or the new one, never a part of it. */
export function writeAtomically(path: string, content: Content): Promise<void> {
  return viaTemporaryFile(path, content, rename);
}

/** Writes the file whole unless it exists, and says whether it did. Of two racing writers exactly one succeeds. */
export async function createAtomically(path: string, content: Content): Promise<boolean> {
  try {
    await viaTemporaryFile(path, content, link);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Deletes the temporary files that killed writers left in a folder. One that is still being written is newer. */
export async function removeAbandoned(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((each) => /^\..+\.tmp$/.test(each))) {
    const stats = await unlessMissing(stat(join(folder, name)));
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await rm(join(folder, name), { force: true });
  }
}
