import { readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { createAtomically, writeAtomically } from '../base/atomic-file.js';
import { unlessMissing } from '../base/errors.js';
import { sha256 } from '../base/hash.js';

/** A smaller object comes as quickly as the answer that it has not changed. */
const LEAST_BYTES = 2 ** 16;

/** Copies of a bucket's large objects, each with the tag that it had there. Those read longest ago make room. */
export class LocalCopies {
  constructor(
    private readonly folder: string,
    private readonly mostBytes: number,
  ) {}

  /** Undefined if there is no copy, or a damaged one. */
  async find(key: string): Promise<{ tag: string; bytes: Uint8Array } | undefined> {
    const file = await unlessMissing(readFile(this.pathOf(key)));
    if (!file) return undefined;
    const end = file.indexOf('\n');
    const [[hash, tag], bytes] = [file.toString('latin1', 0, Math.max(end, 0)).split(' '), file.subarray(end + 1)];
    await unlessMissing(utimes(this.pathOf(key), new Date(), new Date()));
    return sha256(bytes) === hash ? { tag, bytes } : undefined;
  }

  async keep(key: string, tag: string, bytes: Uint8Array): Promise<void> {
    if (bytes.length < LEAST_BYTES || bytes.length > this.mostBytes) return;
    await createAtomically(join(this.folder, '.gitignore'), '*\n');
    await writeAtomically(this.pathOf(key), Buffer.concat([Buffer.from(`${sha256(bytes)} ${tag}\n`), bytes]));
    const files = [];
    for (const name of (await readdir(this.folder)).filter((each) => !each.startsWith('.'))) {
      const stats = await unlessMissing(stat(join(this.folder, name)));
      if (stats) files.push({ name, size: stats.size, read: stats.mtimeMs });
    }
    let held = 0;
    for (const { name, size } of files.sort((a, b) => b.read - a.read)) {
      if ((held += size) > this.mostBytes) await rm(join(this.folder, name), { force: true });
    }
  }

  drop(key: string): Promise<void> {
    return rm(this.pathOf(key), { force: true });
  }

  private pathOf(key: string): string {
    return join(this.folder, sha256(key));
  }
}
