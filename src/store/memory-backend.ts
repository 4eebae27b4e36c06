import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { byKey, type Backend } from './backend.js';

/** It is gone with the last reference to it. */
export function memoryBackend(): Backend {
  const held = new Map<string, { bytes: Uint8Array; modified: number }>();
  const set = (key: string, bytes: Uint8Array) => void held.set(key, { bytes, modified: Date.now() });
  const entryOf = (key: string) => ({ key, size: held.get(key)!.bytes.length, modified: held.get(key)!.modified });
  return {
    read: (key) => Promise.resolve(held.get(key)?.bytes),
    stream: (key) => Promise.resolve(held.has(key) ? Readable.from([held.get(key)!.bytes]) : undefined),
    write: async (key, content) => set(key, Symbol.asyncIterator in content ? await buffer(content) : content),
    create(key, bytes) {
      const isNew = !held.has(key);
      if (isNew) set(key, bytes);
      return Promise.resolve(isNew);
    },
    stat: (key) => Promise.resolve(held.has(key) ? entryOf(key) : undefined),
    list(prefix) {
      const keys = [...held.keys()].filter((key) => key.startsWith(`${prefix}/`));
      return Promise.resolve(keys.map(entryOf).sort(byKey));
    },
    delete: (key) => Promise.resolve(void held.delete(key)),
    now: Date.now,
    tidy: () => Promise.resolve(),
  };
}
