import { buffer } from 'node:stream/consumers';
import type { Backend } from './backend.js';

/** Reads through to `base`, and keeps what is written in memory. It never changes `base`, and lists only that. */
export function overlayBackend(base: Backend): Backend {
  const changes = new Map<string, Uint8Array | undefined>();
  const read = async (key: string) => (changes.has(key) ? changes.get(key) : base.read(key));
  const change = async (key: string, content?: Uint8Array | AsyncIterable<Uint8Array>) =>
    void changes.set(key, content && Symbol.asyncIterator in content ? await buffer(content) : content);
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
