// The key that seals what a home says through its embedded server. Only the owner can enter the server's folder.
import { randomBytes } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomically } from '../../base/atomic-file.js';
import { unlessMissing } from '../../base/errors.js';
import { OWNER_ONLY } from '../../base/private-folder.js';
import { DATABASE_PARTS, databaseIn, stopOrphan } from './dev-server.js';

const KEY_BYTES = 32;

export async function readKey(folder: string): Promise<Buffer | undefined> {
  const key = await unlessMissing(readFile(join(folder, 'key')));
  return key?.length === KEY_BYTES ? key : undefined;
}

/** A new key opens nothing in the database, so that starts afresh. A worker fills it again from the store. */
export async function ensureKey(folder: string): Promise<void> {
  if (await readKey(folder)) return;
  await stopOrphan(folder);
  for (const suffix of DATABASE_PARTS) await rm(databaseIn(folder) + suffix, { force: true });
  await writeAtomically(join(folder, 'key'), randomBytes(KEY_BYTES), OWNER_ONLY.file);
}
