export interface Entry {
  key: string;
  size: number;
  /** In milliseconds, by the store's own clock. */
  modified: number;
}

/** Bytes under keys such as `runs/1a2b`. It is all that the store asks of a folder or a bucket. */
export interface Backend {
  /** Undefined if there is no such key. */
  read(key: string): Promise<Uint8Array | undefined>;
  /** The same, for what may not fit in memory. */
  stream(key: string): Promise<AsyncIterable<Uint8Array> | undefined>;
  /** A reader sees the old bytes or the new, never a mix. */
  write(key: string, content: Uint8Array | AsyncIterable<Uint8Array>): Promise<void>;
  /** Writes unless the key exists, and says whether it did. Racing callers must differ in their bytes. */
  create(key: string, bytes: Uint8Array): Promise<boolean>;
  stat(key: string): Promise<Entry | undefined>;
  /** All that is under a prefix such as `runs`, at any depth, sorted by key. */
  list(prefix: string): Promise<Entry[]>;
  /** Does nothing if there is no such key. */
  delete(key: string): Promise<void>;
  /** The store's own clock, as of its last answer. */
  now(): number;
  /** Removes what deletions and crashes have left on this machine: empty folders, half-written files and local copies. */
  tidy(): Promise<void>;
  /** Removes all local copies, if it keeps any. */
  dropCopies?(): Promise<void>;
}

export const isKey = (key: string) => /^[\w-]+(\/[\w-]+)*$/.test(key);

export function checkedKey(key: string): string {
  if (!isKey(key)) throw new Error(`${JSON.stringify(key)} is not a store key.`);
  return key;
}

export const byKey = (a: Entry, b: Entry) => (a.key < b.key ? -1 : 1);
