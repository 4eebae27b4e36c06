import { randomUUID } from 'node:crypto';
import { link, mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import pRetry from 'p-retry';
import { errorCode, unlessMissing } from './errors.js';

const ABANDONED_AFTER_MS = 600_000;
/** A writer holds a lock for two calls, so one that stays this long was left by a crash. */
const LOCK_MS = 10_000;
/** What Windows says while a reader or a virus scanner has a file open. */
const IN_USE = ['EPERM', 'EACCES', 'EBUSY'];

type Content = Uint8Array | string | AsyncIterable<Uint8Array>;

/** `rename`, which on Windows waits for those who have either file open. */
export function replaceFile(from: string, to: string): Promise<void> {
  return pRetry(() => rename(from, to), {
    retries: 30,
    minTimeout: 10,
    maxTimeout: 500,
    shouldRetry: ({ error }) => process.platform === 'win32' && IN_USE.includes(errorCode(error)!),
  });
}

/** Runs `work` while no other process does for the same path. */
async function whileLocked(path: string, work: () => Promise<void>): Promise<void> {
  const lock = join(dirname(path), `.${basename(path)}.lock.tmp`);
  let seen = { modified: NaN, at: 0 };
  await pRetry(() => writeFile(lock, '', { flag: 'wx' }), {
    retries: Infinity,
    minTimeout: 5,
    maxTimeout: 200,
    async shouldRetry({ error }) {
      if (errorCode(error) !== 'EEXIST') return false;
      // A network drive has a clock of its own, so the lock's age is counted here.
      const modified = (await unlessMissing(stat(lock)))?.mtimeMs ?? NaN;
      if (modified !== seen.modified) seen = { modified, at: Date.now() };
      if (Date.now() - seen.at > LOCK_MS) await rm(lock, { force: true });
      return true;
    },
  });
  try {
    await work();
  } finally {
    await rm(lock, { force: true });
  }
}

/** Fails with EEXIST if `to` exists. exFAT and many network drives have no hard links, and each says so differently. */
async function publishNew(from: string, to: string): Promise<void> {
  try {
    await link(from, to);
  } catch (error) {
    if (errorCode(error) === 'EEXIST') throw error;
    await whileLocked(to, async () => {
      if (await unlessMissing(stat(to))) throw Object.assign(new Error(`${to} exists.`), { code: 'EEXIST' });
      await replaceFile(from, to);
    });
  }
}

async function viaTemporaryFile(
  path: string,
  content: Content,
  publish: typeof replaceFile,
  mode?: number,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.${basename(path)}.${randomUUID()}.tmp`);
  try {
    await writeFile(temporary, content, { flush: true, mode });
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
export function writeAtomically(path: string, content: Content, mode?: number): Promise<void> {
  return viaTemporaryFile(path, content, replaceFile, mode);
}

/** Writes the file whole unless it exists, and says whether it did. Of two racing writers exactly one succeeds. */
export async function createAtomically(path: string, content: Content, mode?: number): Promise<boolean> {
  try {
    await viaTemporaryFile(path, content, publishNew, mode);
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
