// The files of an export, wherever they lie, each checked against the manifest.
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { remembering } from '../../base/collections.js';
import { hashFiles } from '../../base/hash.js';
import type { Vocabulary } from '../../inference/outputs.js';
import { bytesOf } from '../../nn/values.js';
import { MANIFEST } from './names.js';

/** Gives the bytes of a file of the export, by its path within the folder. */
export type Read = (name: string) => Promise<Uint8Array | ArrayBuffer>;

export interface ExportFolder extends Vocabulary {
  /** A file's bytes, if they are as they were exported. */
  read(name: string): Promise<Uint8Array>;
  /** Only on a disk: the same check for a file that is opened by its path, which it gives. */
  pathOf?: (name: string) => Promise<string>;
}

export const jsonIn = <T>(bytes: Uint8Array) => JSON.parse(new TextDecoder().decode(bytes)) as T;

async function readUrl(url: URL): ReturnType<Read> {
  if (url.protocol === 'file:') return readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.href} gave status ${response.status}`);
  return response.arrayBuffer();
}

async function digestOf(bytes: Uint8Array): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytesOf(bytes)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** `urlOf` gives the place of each file, unless there is a `read`. Each is read once until `forget` is called. */
export async function openFolder<Manifest extends Vocabulary>(urlOf: (name: string) => URL, read?: Read) {
  async function bytesIn(name: string): Promise<Uint8Array> {
    const content = await (read ? read(name) : readUrl(urlOf(name)));
    return ArrayBuffer.isView(content) ? content : new Uint8Array(content);
  }
  const manifest = jsonIn<Manifest & { checksums: Record<string, string> }>(await bytesIn(MANIFEST));

  function check(name: string, digest: string): void {
    if (digest !== manifest.checksums[name]) throw new Error(`${name} is damaged; copy or export the model again`);
  }
  async function checkedBytes(name: string): Promise<Uint8Array> {
    const bytes = await bytesIn(name);
    // A page on plain HTTP has no crypto.subtle.
    if (crypto.subtle) check(name, await digestOf(bytes));
    return bytes;
  }
  async function checkedPath(name: string): Promise<string> {
    const path = fileURLToPath(urlOf(name));
    check(name, await hashFiles([path]));
    return path;
  }
  const isOnDisk = !read && urlOf(MANIFEST).protocol === 'file:';
  const known = new Map<string, Promise<Uint8Array>>();
  const folder: ExportFolder = {
    ...manifest,
    read: (name) => known.get(name) ?? known.set(name, checkedBytes(name)).get(name)!,
    pathOf: isOnDisk ? remembering(checkedPath) : undefined,
  };
  return { manifest, folder, forget: () => known.clear() };
}
