import { chmodSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from './errors.js';

export const OWNER_ONLY = { folder: 0o700, file: 0o600 };

/** All that Tenfold keeps in a home. */
const HOME_FOLDERS = ['store', 'server', 'copies', 'failures'];

/** Another user's folder, a read-only disk, and a file system that has no modes. */
const UNCHANGEABLE = ['EPERM', 'EACCES', 'EROFS', 'ENOTSUP'];

function closeToOthers(folder: string): void {
  try {
    const mode = statSync(folder, { throwIfNoEntry: false })?.mode ?? 0;
    if (mode & 0o077) chmodSync(folder, mode & OWNER_ONLY.folder);
  } catch (error) {
    if (!UNCHANGEABLE.includes(errorCode(error)!)) throw error;
  }
}

/** Makes a folder that only its owner can enter, or makes an existing one so. */
export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY.folder });
  closeToOthers(folder);
}

/** Closes what exists of a home. The home itself keeps its mode if it holds anything but Tenfold's. */
export function closeHome(home: string): void {
  const own = HOME_FOLDERS.filter((name) => existsSync(join(home, name)));
  for (const name of own) closeToOthers(join(home, name));
  if (own.length > 0 && readdirSync(home).every((name) => name === '.gitignore' || own.includes(name)))
    closeToOthers(home);
}
