import { access, constants, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { errorCode } from '../base/errors.js';
import type { Dataset } from './dataset.js';
import { errorAt } from './problems.js';
import { provenancePathOf } from './provenance.js';

/** Equal for two paths to one file, through links or in another case. Undefined if nothing is there. */
async function identity(path: string): Promise<{ id: string; isFolder: boolean; isFile: boolean } | undefined> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats && { id: `${stats.dev}:${stats.ino}`, isFolder: stats.isDirectory(), isFile: stats.isFile() };
}

export function defaultOutput({ path, file }: Dataset): string {
  const isFolder = !file.sources.some((source) => source.path === path);
  const whole = isFolder ? resolve(path) : path;
  const extension = isFolder ? '' : extname(whole);
  return join(dirname(whole), `${basename(whole, extension)}.augmented${file.appender ? extension : '.jsonl'}`);
}

async function assertCanCreate(out: string): Promise<void> {
  let folder = dirname(resolve(out));
  while (!(await identity(folder)) && folder !== dirname(folder)) folder = dirname(folder);
  if (!(await identity(folder))?.isFolder)
    throw errorAt(out, undefined, `cannot be written, since ${folder} is no folder`);
  try {
    await access(folder, constants.W_OK);
  } catch (error) {
    throw errorAt(out, undefined, `its folder cannot be written to (${errorCode(error)}); choose another place`);
  }
}

/** Throws unless `out`, and the list of added rows beside it, can be written without harm to the input. */
export async function assertWritable(dataset: Dataset, out: string, asFolder: boolean): Promise<void> {
  const inputs = [dataset.path, provenancePathOf(dataset.path), ...dataset.file.sources.map(({ path }) => path)];
  const ids = new Set((await Promise.all(inputs.map(identity))).map((found) => found?.id));
  // A name that differs only in case is refused everywhere, since it is the same file on Windows and macOS.
  const names = new Set(inputs.map((path) => resolve(path).toLowerCase()));
  for (const path of [out, provenancePathOf(out)]) {
    const found = await identity(path);
    if (names.has(resolve(path).toLowerCase()) || (found && ids.has(found.id))) {
      throw errorAt(path, undefined, 'this is the input, which is never overwritten; choose another name');
    }
    const wantsFolder = asFolder && path === out;
    if (found ? !(wantsFolder ? found.isFolder : found.isFile) : !wantsFolder && /[\\/]$|^$/.test(path)) {
      throw errorAt(
        path,
        undefined,
        `the output is a ${wantsFolder ? 'folder' : 'file'}, and this is not; choose another name`,
      );
    }
  }
  await assertCanCreate(out);
}
