/** Bytes under keys such as `runs/1a2b`. It is all that the store asks of a folder or a bucket. */
export interface Backend {
  /** Undefined if there is no such key. */
  read(key: string): Promise<Uint8Array | undefined>;
  /** A reader sees the old bytes or the new, never a mix. */
  write(key: string, bytes: Uint8Array): Promise<void>;
  /** Writes unless the key exists, and says whether it did. */
  create(key: string, bytes: Uint8Array): Promise<boolean>;
  /** The keys directly under a prefix such as `runs`, sorted. */
  list(prefix: string): Promise<string[]>;
  /** Does nothing if there is no such key. */
  delete(key: string): Promise<void>;
}
