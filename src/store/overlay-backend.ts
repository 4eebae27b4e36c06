import type { Backend } from './backend.js';

/** Reads through to `base`, and keeps what is written in memory. It never changes `base`. */
export function overlayBackend(base: Backend): Backend {
  const changes = new Map<string, Uint8Array | undefined>();
  const read = async (key: string) => (changes.has(key) ? changes.get(key) : base.read(key));
  const change = (key: string, bytes?: Uint8Array) => Promise.resolve(void changes.set(key, bytes));
  return {
    read,
    write: change,
    delete: change,
    create: async (key, bytes) => !(await read(key)) && changes.set(key, bytes).has(key),
    async list(prefix) {
      const added = [...changes.keys()].filter((key) => key.slice(0, key.lastIndexOf('/')) === prefix);
      const keys = new Set([...(await base.list(prefix)), ...added]);
      return [...keys].filter((key) => !changes.has(key) || changes.get(key)).sort();
    },
  };
}
