import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

export function sha256(data: Uint8Array | string): string {
  return createHash('sha256').update(data).digest('hex');
}

/** The hash of a JSON value, whatever the order of its keys. */
export function hashOf(value: unknown): string {
  return sha256(
    JSON.stringify(value, (_, part: unknown) =>
      part && typeof part === 'object' && !Array.isArray(part)
        ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
        : part,
    ),
  );
}

/** Each JSON value once, in order of first appearance. */
export function distinct<T>(values: readonly T[]): T[] {
  return [...new Map(values.map((value) => [hashOf(value), value])).values()];
}

/** The hash of files' contents, one after another, without holding them in memory. */
export async function hashFiles(paths: readonly string[]): Promise<string> {
  const digest = createHash('sha256');
  for (const path of paths) {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) digest.update(chunk as Buffer);
  }
  return digest.digest('hex');
}

/** 64 bits in hexadecimal: FNV-1a over the UTF-16 units, and the same with another multiplier. It is quick, not secure. */
export function shortHash(text: string): string {
  let high = 0x811c9dc5;
  let low = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    high = Math.imul(high ^ text.charCodeAt(i), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(i), 0x5bd1e995);
  }
  return (high >>> 0).toString(16).padStart(8, '0') + (low >>> 0).toString(16).padStart(8, '0');
}

/** The SHA-256 of something in the store. */
export type BlobId = string;
