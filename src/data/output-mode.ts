import type { Stats } from 'node:fs';
import { chmod, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';

const OWNER = 0o700;
const READ = 0o4;
const ENTER = 0o1;

/** What a file lets others do, as the mode of a file of the group `gid`. Whoever may read may also enter a folder. */
function allowedBy(limit: Stats, gid: number): number {
  const widened = (bits: number) => (bits & READ ? bits | ENTER : 0);
  const others = widened(limit.mode & 0o7);
  const group = widened((limit.mode >> 3) & 0o7);
  if (limit.gid === gid) return OWNER | (group << 3) | others;
  // Members of another group are strangers to the file.
  const anyone = group & others;
  return OWNER | (anyone << 3) | anyone;
}

/** Makes a file, or a folder and all in it, no more open than any of `limits` that exists. */
export async function restrict(path: string, limits: readonly string[], ownerOnly = false): Promise<void> {
  const found = await Promise.all(limits.map((limit) => stat(limit).catch(() => [])));
  const made = await stat(path);
  const allowed = found.flat().reduce((mode, limit) => mode & allowedBy(limit, made.gid), ownerOnly ? OWNER : 0o777);
  const within = made.isDirectory() ? await readdir(path, { recursive: true }) : [];
  for (const each of [path, ...within.map((name) => join(path, name))]) {
    const { mode } = await stat(each);
    // A disk without permissions may refuse chmod, so it is not called in vain.
    if (mode & 0o777 & ~allowed) await chmod(each, mode & (0o7000 | allowed));
  }
}
