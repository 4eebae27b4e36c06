import { readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import pMap from 'p-map';
import { createAtomically, removeAbandoned, writeAtomically } from '../base/atomic-file.js';
import { unlessMissing } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { makePrivateFolder, OWNER_ONLY } from '../base/private-folder.js';
import type { Backend } from './backend.js';
import { LAST_SWEEP } from './sweeps.js';

/** A smaller object comes as quickly as the answer that it has not changed. */
const LEAST_BYTES = 2 ** 16;

/** Copies of a bucket's large objects, each with the tag that it had there. Those read longest ago make room. */
export class LocalCopies {
  /** A copy is named `STORE.KEY`, with dots for slashes, as the stores of one home share the folder and its bound. */
  private readonly scope: string;

  constructor(
    private readonly folder: string,
    private readonly mostBytes: number,
    url: string,
  ) {
    this.scope = `${sha256(url).slice(0, 12)}.`;
  }

  /** Undefined if there is no copy, or a damaged one. */
  async find(key: string): Promise<{ tag: string; bytes: Uint8Array } | undefined> {
    const file = await unlessMissing(readFile(this.pathOf(key)));
    if (!file) return undefined;
    const end = file.indexOf('\n');
    const [hash, tag] = file.toString('latin1', 0, Math.max(end, 0)).split(' ');
    const bytes = file.subarray(end + 1);
    await unlessMissing(utimes(this.pathOf(key), new Date(), new Date()));
    return sha256(bytes) === hash ? { tag, bytes } : undefined;
  }

  async keep(key: string, tag: string, bytes: Uint8Array): Promise<void> {
    if (bytes.length < LEAST_BYTES || bytes.length > this.mostBytes) return;
    makePrivateFolder(this.folder);
    await createAtomically(join(this.folder, '.gitignore'), '*\n');
    const copy = Buffer.concat([Buffer.from(`${sha256(bytes)} ${tag}\n`), bytes]);
    await writeAtomically(this.pathOf(key), copy, OWNER_ONLY.file);
    const files = [];
    for (const name of await this.names()) {
      const stats = await unlessMissing(stat(join(this.folder, name)));
      if (stats) files.push({ name, size: stats.size, read: stats.mtimeMs });
    }
    let held = 0;
    for (const { name, size } of files.sort((a, b) => b.read - a.read)) {
      if ((held += size) > this.mostBytes) await this.remove(name);
    }
  }

  drop(key: string): Promise<void> {
    return rm(this.pathOf(key), { force: true });
  }

  async dropAll(): Promise<void> {
    for (const key of await this.keys()) await this.drop(key);
  }

  /** Drops the copies of what the bucket no longer has. It asks about each only if there has been a sweep since. */
  async dropDeleted(bucket: Pick<Backend, 'stat' | 'stream'>): Promise<void> {
    // The name of a copy of release 0.3.0 does not tell what it is of.
    for (const name of await this.names()) if (!name.includes('.')) await this.remove(name);
    await unlessMissing(removeAbandoned(this.folder));
    const keys = await this.keys();
    if (keys.length === 0) return;
    const seenPath = join(this.folder, `.${this.scope}${LAST_SWEEP}`);
    const sweep = await bucket.stream(LAST_SWEEP);
    const latest = sweep ? await text(sweep) : '';
    if (latest === (await unlessMissing(readFile(seenPath, 'utf8')))) return;
    await pMap(keys, async (key) => (await bucket.stat(key)) ?? this.drop(key), { concurrency: 16 });
    await writeAtomically(seenPath, latest);
  }

  private async names(): Promise<string[]> {
    return ((await unlessMissing(readdir(this.folder))) ?? []).filter((name) => !name.startsWith('.'));
  }

  private async keys(): Promise<string[]> {
    const own = (await this.names()).filter((name) => name.startsWith(this.scope));
    return own.map((name) => name.slice(this.scope.length).replaceAll('.', '/'));
  }

  private remove(name: string): Promise<void> {
    return rm(join(this.folder, name), { force: true });
  }

  private pathOf(key: string): string {
    return join(this.folder, this.scope + key.replaceAll('/', '.'));
  }
}
