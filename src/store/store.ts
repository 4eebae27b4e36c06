import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import pRetry from 'p-retry';
import { writeAtomically } from '../base/atomic-file.js';
import { ExplainedError, InputError } from '../base/errors.js';
import { hashFiles, sha256, type BlobId } from '../base/hash.js';
import { FAILURES } from '../base/step.js';
import type { Backend, Entry } from './backend.js';
import { overlayBackend, type Changes } from './overlay-backend.js';
import { decodeRecord, encodeRecord, kindOf } from './records.js';
import { awaitSweeps, sweep, type Sweeper } from './sweeps.js';

/** For `pMap`: how many requests are made at once, as a bucket is slow to answer each. */
export const READS = { concurrency: 16 };

export class MissingBlobError extends ExplainedError {
  override name = FAILURES.missingBlob;

  constructor(id: BlobId) {
    super(`The stored artifact ${id.slice(0, 12)} is missing or corrupt. Run the same command again to remake it.`);
  }
}

class LostWriteError extends Error {}

const encode = (value: unknown) => Buffer.from(JSON.stringify(value));
const decode = (bytes: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(bytes));
export const blobKey = (id: BlobId) => `blobs/${id.slice(0, 2)}/${id}`;

/** Immutable blobs, named by their hash and checked when read, and small named references in JSON. */
export class Store {
  constructor(private readonly backend: Backend) {}

  /** A store that has all that this one has, and forgets what is put in it. */
  sandbox(): Store {
    return new Store(overlayBackend(this.backend));
  }

  /** Lets `work` use a sandbox, and makes its changes here, in their order, only if it succeeds. */
  async ifSuccessful(work: (store: Store) => Promise<void>): Promise<void> {
    const changes: Changes = new Map();
    await work(new Store(overlayBackend(this.backend, changes)));
    for (const [key, bytes] of changes) await (bytes ? this.write(key, () => bytes) : this.delete(key));
  }

  /** It always writes, which mends a corrupt copy, and tells `gc` that the blob is in use again. */
  async put(bytes: Uint8Array): Promise<BlobId> {
    const id = sha256(bytes);
    await this.write(blobKey(id), () => bytes);
    return id;
  }

  /** Stores a file of any size, without holding it in memory. */
  async putFile(path: string): Promise<BlobId> {
    const id = await hashFiles([path]);
    await this.write(blobKey(id), () => createReadStream(path));
    return id;
  }

  /** The reverse. The file appears only if the blob is sound. */
  async saveFile(id: BlobId, path: string): Promise<void> {
    const chunks = (await this.backend.stream(blobKey(id))) ?? [];
    async function* checked() {
      const digest = createHash('sha256');
      for await (const chunk of chunks) {
        digest.update(chunk);
        yield chunk;
      }
      if (digest.digest('hex') !== id) throw new MissingBlobError(id);
    }
    await writeAtomically(path, checked());
  }

  /** Undefined if the blob is missing or corrupt. */
  async find(id: BlobId): Promise<Uint8Array | undefined> {
    const bytes = await this.backend.read(blobKey(id));
    return bytes && sha256(bytes) === id ? bytes : undefined;
  }

  async get(id: BlobId): Promise<Uint8Array> {
    const bytes = await this.find(id);
    if (!bytes) throw new MissingBlobError(id);
    return bytes;
  }

  putJson(value: unknown): Promise<BlobId> {
    return this.put(encode(value));
  }

  async getJson<T>(id: BlobId): Promise<T> {
    return decode(await this.get(id)) as T;
  }

  discard(id: BlobId): Promise<void> {
    return this.backend.delete(blobKey(id));
  }

  /** Undefined if the reference is missing. A damaged one throws `DamagedRecordError`, unless it is only a cache. */
  async getRef<T>(name: string): Promise<T | undefined> {
    const bytes = await this.backend.read(name);
    return bytes && (decodeRecord(name, bytes) as T | undefined);
  }

  setRef(name: string, value: unknown): Promise<void> {
    const bytes = encodeRecord(value);
    return kindOf(name).renewed ? this.backend.write(name, bytes) : this.write(name, () => bytes);
  }

  /** Sets the reference unless it exists, and says whether it did. */
  createRef(name: string, value: unknown): Promise<boolean> {
    return this.backend.create(name, encodeRecord(value, randomUUID()));
  }

  /** Steps and promotions rely on `createRef`, and some S3 servers overwrite in silence. */
  async assertAtomic(): Promise<void> {
    await this.createRef('probe', null);
    if (await this.createRef('probe', null)) {
      throw new InputError(
        'The server of TENFOLD_STORE ignores conditional writes (If-None-Match), which Tenfold needs.',
      );
    }
  }

  list(prefix: string): Promise<Entry[]> {
    return this.backend.list(prefix);
  }

  stat(key: string): Promise<Entry | undefined> {
    return this.backend.stat(key);
  }

  /** In milliseconds, by the store's clock, which this machine's may differ from. */
  ageOf({ modified }: Entry): number {
    return this.backend.now() - modified;
  }

  delete(name: string): Promise<void> {
    return this.backend.delete(name);
  }

  /** Holds writers back while `sweeper` decides what is unused and removes it. */
  async sweep(sweeper: Sweeper): Promise<void> {
    await sweep(this.backend, sweeper);
    await this.tidy();
  }

  tidy(): Promise<void> {
    return this.backend.tidy();
  }

  async dropCopies(): Promise<void> {
    await this.backend.dropCopies?.();
  }

  /** A sweep that began earlier may remove the key, having found it unused. One that begins later sees it as new. */
  private async write(key: string, content: () => Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    const attempt = async () => {
      await this.backend.write(key, content());
      await awaitSweeps(this.backend);
      if (!(await this.backend.stat(key))) throw new LostWriteError(`The store did not keep ${key}.`);
    };
    await pRetry(attempt, { retries: 4, minTimeout: 10, shouldRetry: ({ error }) => error instanceof LostWriteError });
  }
}
