// Model folders and files of vectors that are on a caller's disk, for workers that are not.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/errors.js';
import { makePrivateFolder } from '../base/private-folder.js';
import type { BlobId } from '../spec/run-spec.js';
import { unlessDamaged } from './records.js';
import { blobKey, MissingBlobError, type Store } from './store.js';

type Files = [name: string, blob: BlobId][];

const nameOf = (revision: string) => `uploads/${revision}`;

export async function isUploaded(store: Store, revision: string): Promise<boolean> {
  const files = await unlessDamaged(store.getRef<Files>(nameOf(revision)));
  for (const [, id] of files ?? []) if (!(await store.stat(blobKey(id)))) return false;
  return Boolean(files);
}

/** `revision` is the hash of the files, each of which is given by its name in the copy and its path. */
export async function upload(store: Store, revision: string, paths: [name: string, path: string][]): Promise<void> {
  const files: Files = [];
  for (const [name, path] of paths) files.push([name, await store.putFile(path)]);
  await store.setRef(nameOf(revision), files);
}

/** Puts the uploaded files in `folder`, and says whether there are any. Only `accepted` names are taken. */
export async function download(
  store: Store,
  revision: string,
  folder: string,
  accepted: (name: string) => boolean,
): Promise<boolean> {
  const files = await store.getRef<Files>(nameOf(revision));
  if (files) makePrivateFolder(folder);
  try {
    for (const [name, id] of files ?? []) {
      if (accepted(name) && !existsSync(join(folder, name))) await store.saveFile(id, join(folder, name));
    }
  } catch (error) {
    if (!(error instanceof MissingBlobError)) throw error;
    await store.delete(nameOf(revision));
    throw new InputError('An uploaded model is damaged. Resume the run on the machine that has it.');
  }
  return Boolean(files);
}
