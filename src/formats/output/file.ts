// The one way in which a command writes a user's file or folder.
import type { Stats } from 'node:fs';
import { access, chmod, constants, lstat, mkdir, mkdtemp, readdir, realpath, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { replaceFile } from '../../base/atomic-file.js';
import { errorCode } from '../../base/errors.js';
import { errorAt } from '../../base/messages.js';
import { hasReceipt, isUnchanged, saveReceipt } from './receipts.js';

export interface OutputRules {
  /** The files and folders that the command reads. None is written over, and the output is no more open than any. */
  inputs?: readonly string[];
  /** It is made from data whose permissions cannot be seen, so only its owner may read it. */
  ownerOnly?: boolean;
  /** Replace a file that Tenfold did not write, or that has changed since. */
  force?: boolean;
  /** `Settings.cache`, which remembers what Tenfold wrote. Without it, only `force` replaces a file. */
  cache?: string;
}

export interface Target {
  path: string;
  /** For a folder: the names in it that belong to the output. Any others stay. */
  parts?: RegExp;
}

export interface Draft extends Target {
  /** Makes the file or folder at a temporary path. Without it, the file that is there is removed. */
  write?: (draft: string) => Promise<unknown>;
}

const DRAFT = '.tenfold-draft-';
/** A command that was killed leaves its draft behind. */
const isDraft = (name: string) => name.startsWith(DRAFT);

const statOf = (path: string) => stat(path, { bigint: true }).catch(() => undefined);
const exists = (path: string) => lstat(path).then(Boolean, () => false);
const throughLinks = (path: string) => realpath(path).catch(() => resolve(path));

/** What writing the target would replace. */
async function occupants({ path, parts }: Target): Promise<string[]> {
  if (!(await exists(path))) return [];
  if (!parts) return [path];
  return (await readdir(path)).filter((name) => parts.test(name)).map((name) => join(path, name));
}

/** A name that differs only in case counts everywhere, since it is the same file on Windows and macOS. */
async function overlaps(path: string, input: string): Promise<boolean> {
  const [ours, theirs] = await Promise.all([path, input].map(throughLinks));
  if (ours.toLowerCase() === theirs.toLowerCase()) return true;
  const [found, read] = await Promise.all([path, input].map(statOf));
  if (!found || !read) return false;
  const isSameFile = found.dev === read.dev && found.ino === read.ino;
  return isSameFile || ours.startsWith(theirs + sep) || theirs.startsWith(ours + sep);
}

async function assertKind({ path, parts }: Target): Promise<void> {
  const found = await statOf(path);
  const fits = parts ? !found || found.isDirectory() : (found?.isFile() ?? !/[\\/]$|^$/.test(path));
  if (!fits)
    throw errorAt(
      path,
      undefined,
      `the output is a ${parts ? 'folder' : 'file'}, and this is not; choose another name`,
    );
}

async function assertNoInput(target: Target, inputs: readonly string[]): Promise<void> {
  for (const path of target.parts ? await occupants(target) : [target.path]) {
    for (const input of inputs) {
      if (await overlaps(path, input))
        throw errorAt(path, undefined, 'this is the input, which is never overwritten; choose another name');
    }
  }
}

async function assertReplaceable(target: Target, cache?: string): Promise<void> {
  const { path, parts } = target;
  if (!(await exists(path)) || (parts && (await readdir(path)).every(isDraft))) return;
  const real = await throughLinks(path);
  const refusal = (reason: string) =>
    errorAt(path, undefined, `${reason}; choose another name, or add --force to write over it`);
  if (!cache || !(await hasReceipt(cache, real)))
    throw refusal(parts ? 'this folder is not empty' : 'this file exists, and Tenfold has no record of writing it');
  if (!(await isUnchanged(cache, real, await occupants(target))))
    throw refusal('this has changed since Tenfold wrote it');
}

/** Where the draft is made, so that a rename can put it in place. */
async function draftFolder({ path, parts }: Target): Promise<string> {
  const real = await throughLinks(path);
  return parts && (await exists(real)) ? real : dirname(real);
}

async function assertCanCreate(target: Target): Promise<void> {
  let folder = await draftFolder(target);
  while (!(await statOf(folder)) && folder !== dirname(folder)) folder = dirname(folder);
  if (!(await statOf(folder))?.isDirectory())
    throw errorAt(target.path, undefined, `cannot be written, since ${folder} is no folder`);
  await access(folder, constants.W_OK);
}

async function writing<T>(path: string, operation: () => Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    throw errorCode(error) && 'syscall' in (error as Error) ? writeFailure(path, error) : error;
  }
}

/** Throws unless the targets may be written. Call it before any computing. */
export async function checkOutputs(targets: readonly Target[], rules: OutputRules): Promise<void> {
  const checks = [
    assertKind,
    (target: Target) => assertNoInput(target, rules.inputs ?? []),
    assertCanCreate,
    ...(rules.force ? [] : [(target: Target) => assertReplaceable(target, rules.cache)]),
  ];
  for (const check of checks) {
    for (const target of targets) await writing(target.path, () => check(target));
  }
}

/** A new folder appears whole. In one that exists, the old parts go and the new ones come. */
async function publish(target: Draft, draft: string, cache?: string): Promise<void> {
  if (!target.write) return rm(target.path, { force: true });
  const real = await throughLinks(target.path);
  if (target.parts && (await exists(real))) {
    for (const part of await occupants(target)) await replaceFile(part, `${draft}.old.${basename(part)}`);
    for (const name of await readdir(draft)) await replaceFile(join(draft, name), join(real, name));
  } else await replaceFile(draft, real);
  if (cache) await saveReceipt(cache, await throughLinks(real), await occupants(target));
}

/**
 * Writes every draft in full before it replaces anything, so that a failure leaves the old files. The first goes in
 * place last, so that it is never there without those that belong beside it.
 */
export async function writeOutputs(outputs: readonly Draft[], rules: OutputRules): Promise<void> {
  await checkOutputs(outputs, rules);
  const drafts: string[] = [];
  try {
    for (const output of outputs) {
      await writing(output.path, async () => {
        const folder = await draftFolder(output);
        await mkdir(folder, { recursive: true });
        // Only its owner can enter this folder, so nobody reads a draft before its mode is set.
        const draft = join(await mkdtemp(join(folder, DRAFT)), 'draft');
        drafts.push(draft);
        await output.write?.(draft);
      });
    }
    // A file may have been edited while the drafts were being written.
    await checkOutputs(outputs, rules);
    const replaced = (await Promise.all(outputs.map(occupants))).flat();
    const limits = [...(rules.inputs ?? []), ...outputs.map(({ path }) => path), ...replaced];
    for (const [i, output] of [...outputs.entries()].reverse()) {
      await writing(output.path, async () => {
        if (output.write) await restrict(drafts[i], limits, rules.ownerOnly);
        await publish(output, drafts[i], rules.cache);
      });
    }
  } finally {
    for (const draft of drafts) await rm(dirname(draft), { recursive: true, force: true });
  }
}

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
async function restrict(path: string, limits: readonly string[], ownerOnly = false): Promise<void> {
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

const DENIED = 'permission to write there is denied; choose another place';
const REASONS: Record<string, string> = {
  ENOSPC: 'its disk is full; free some space, or choose another place',
  EDQUOT: 'your disk quota is used up; free some space, or choose another place',
  EFBIG: 'it is larger than a file may be there',
  EROFS: 'its disk is read-only; choose another place',
  EACCES: DENIED,
  EPERM: DENIED,
  // Missing folders are made first, so this comes from a file system that takes no new files.
  ENOENT: 'its folder takes no new files; choose another place',
  EBUSY: 'another program holds it open; close it there',
  ENAMETOOLONG: 'its name is too long',
};

/** A system error of writing to `path`, in words. */
export function writeFailure(path: string, error: unknown): Error {
  const code = errorCode(error) ?? (error as Error).message;
  return errorAt(
    path,
    undefined,
    code in REASONS ? `cannot be written: ${REASONS[code]}` : `cannot be written (${code})`,
  );
}
