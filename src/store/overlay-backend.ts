import { buffer } from 'node:stream/consumers';
import type { Backend } from './backend.js';

/** What has been written, in order. A deleted key has no bytes. */
export type Changes = Map<string, Uint8Array | undefined>;

/** Reads through to `base`, and keeps what is written in `changes`. It never changes `base`, and lists only that. */
export function overlayBackend(base: Backend, changes: Changes = new Map()): Backend {
  const read = async (key: string) => (changes.has(key) ? changes.get(key) : base.read(key));
  async function change(key: string, content?: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    const bytes = content && Symbol.asyncIterator in content ? await buffer(content) : content;
    changes.delete(key);
    changes.set(key, bytes);
  }
  return {
    ...base,
    read,
    async stat(key) {
      if (!changes.has(key)) return base.stat(key);
      return changes.get(key) && { key, size: changes.get(key)!.length, modified: Date.now() };
    },
    // No sweep can remove what is in memory.
    list: async (prefix) => (prefix === 'sweeps' ? [] : base.list(prefix)),
    write: change,
    delete: change,
    create: async (key, bytes) => !(await read(key)) && changes.set(key, bytes).has(key),
  };
}
