import type { Backend } from './backend.js';

/** Reads through to `base`, and keeps what is written in memory. It never changes `base`, and lists only that. */
export function overlayBackend(base: Backend): Backend {
  const changes = new Map<string, Uint8Array | undefined>();
  const read = async (key: string) => (changes.has(key) ? changes.get(key) : base.read(key));
  const change = (key: string, content?: unknown) =>
    Promise.resolve(void changes.set(key, content instanceof Uint8Array ? content : undefined));
  return {
    ...base,
    read,
    write: change,
    delete: change,
    create: async (key, bytes) => !(await read(key)) && changes.set(key, bytes).has(key),
  };
}
