// Model folders and files of vectors that are on a caller's disk, for workers that are not.
import { existsSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, unlessMissing } from '../base/errors.js';
import { hashOf, type BlobId } from '../base/hash.js';
import { makePrivateFolder } from '../base/private-folder.js';
import { DEFAULT_PROJECT, type Settings } from '../base/settings.js';
import { isKey } from './backend.js';
import { unlessDamaged } from './records.js';
import { blobKey, MissingBlobError, type Store } from './store.js';

type Files = [name: string, blob: BlobId][];

const nameOf = (revision: string) => `uploads/${revision}`;

/** Stores share the cache, so each leaves an empty file in the downloads that it uses. */
const MARK = '.store-';
const markOf = ({ store, home, project = DEFAULT_PROJECT }: Settings) =>
  MARK + hashOf([store?.replace(/\/+$/, '') ?? home, project]).slice(0, 12);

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
  settings: Settings,
  store: Store,
  revision: string,
  folder: string,
  accepted: (name: string) => boolean,
): Promise<boolean> {
  const files = await store.getRef<Files>(nameOf(revision));
  if (!files) return false;
  makePrivateFolder(folder);
  await writeFile(join(folder, markOf(settings)), '');
  try {
    for (const [name, id] of files) {
      if (accepted(name) && !existsSync(join(folder, name))) await store.saveFile(id, join(folder, name));
    }
  } catch (error) {
    if (!(error instanceof MissingBlobError)) throw error;
    await store.delete(nameOf(revision));
    throw new InputError('An uploaded model is damaged. Resume the run on the machine that has it.');
  }
  return true;
}

/** Removes this machine's downloads of the uploads that `store` no longer has, unless another store uses them. */
export async function dropDownloads(settings: Settings, store: Store): Promise<void> {
  const root = join(settings.cache, 'uploads');
  for (const revision of (await unlessMissing(readdir(root))) ?? []) {
    if (!isKey(revision) || (await store.stat(nameOf(revision)))) continue;
    const folder = join(root, revision);
    await rm(join(folder, markOf(settings)), { force: true });
    const names = await unlessMissing(readdir(folder));
    if (!names?.some((name) => name.startsWith(MARK))) await rm(folder, { recursive: true, force: true });
  }
}
