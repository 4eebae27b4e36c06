// Files that are given as s3:// addresses. They are copied to a temporary folder, which is all that the readers see.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { writeAtomically } from '../../base/atomic-file.js';
import { sum } from '../../base/collections.js';
import { InputError, StoreError } from '../../base/errors.js';
import { errorAt } from '../../base/messages.js';
import { assertSize, LIMITS } from '../../data/limits.js';
import { provenancePathOf } from '../../formats/provenance.js';
import { isS3, openUrl } from '../../store/s3-url.js';

/** A file with its list of added rows, or all that is under an address that ends in a slash. */
async function copy(url: string, folder: string): Promise<string> {
  const { bucket, key } = await openUrl(url, `the address ${url}`);
  const pathOf = (each: string) => {
    const parts = (url.slice('s3://'.length, url.length - key.length) + each).split('/');
    if (parts.some((part) => part === '..' || part.includes('\\')))
      throw errorAt(url, undefined, 'a key may not hold .. or a backslash');
    return join(folder, ...parts);
  };
  const target = pathOf(key);
  const found = /(^|\/)$/.test(key) ? await bucket.list(key) : [(await bucket.head(key)) ?? []].flat();
  if (found.length === 0) throw errorAt(url, undefined, 'there is no such object');
  assertSize(url, sum(found.map(({ size }) => size)), LIMITS.fileBytes);
  for (const each of [...found.map((entry) => entry.key), ...(key ? [provenancePathOf(key.replace(/\/$/, ''))] : [])]) {
    const body = !each.endsWith('/') && (await bucket.get(each))?.body;
    if (body) await writeAtomically(pathOf(each), body);
  }
  return target.replace(/[\\/]$/, '');
}

export interface Remote {
  /** A path that can be read. */
  local: (path: string) => Promise<string>;
  /** A message with the addresses in place of their copies. */
  reword: (message: string) => string;
}

export async function withRemoteFiles<T>(use: (remote: Remote) => Promise<T>): Promise<T> {
  let folder: string | undefined;
  const reword = (message: string) => (folder ? message.replaceAll(folder + sep, 's3://') : message);
  const local = async (path: string) => {
    if (!isS3(path)) return path;
    return copy(path, (folder ??= await mkdtemp(join(tmpdir(), 'tenfold-')))).catch((error) => {
      // Unlike the store, data that cannot be read is not waited for.
      throw error instanceof StoreError ? new InputError(error.message) : error;
    });
  };
  try {
    return await use({ local, reword });
  } catch (error) {
    if (error instanceof InputError) error.message = reword(error.message);
    throw error;
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
