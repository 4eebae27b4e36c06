import { InputError } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import type { BlobId } from '../spec/run-spec.js';
import { FAILURES } from '../spec/steps.js';
import type { Backend } from './backend.js';
import { overlayBackend } from './overlay-backend.js';

/** The version of every reference, and of the blobs that it leads to. */
const FORMAT = 2;

export class MissingBlobError extends Error {
  override name = FAILURES.missingBlob;

  constructor(id: BlobId) {
    super(`The stored artifact ${id.slice(0, 12)} is missing or corrupt. Run the same command again to remake it.`);
  }
}

const encode = (value: unknown) => Buffer.from(JSON.stringify(value));
const decode = (bytes: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(bytes));
const keyOf = (id: BlobId) => `blobs/${id.slice(0, 2)}/${id}`;

/** Immutable blobs, named by their hash and checked when read, and small named references in JSON. */
export class Store {
  constructor(private readonly backend: Backend) {}

  /** A store that has all that this one has, and forgets what is put in it. */
  sandbox(): Store {
    return new Store(overlayBackend(this.backend));
  }

  /** Also mends a corrupt copy. */
  async put(bytes: Uint8Array): Promise<BlobId> {
    const id = sha256(bytes);
    if (!(await this.find(id))) await this.backend.write(keyOf(id), bytes);
    return id;
  }

  /** Undefined if the blob is missing or corrupt. */
  async find(id: BlobId): Promise<Uint8Array | undefined> {
    const bytes = await this.backend.read(keyOf(id));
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
    return this.backend.delete(keyOf(id));
  }

  /** Undefined if the reference is missing or corrupt. */
  async getRef<T>(name: string): Promise<T | undefined> {
    const bytes = await this.backend.read(name);
    let ref: { format: number; value: T };
    try {
      ref = decode(bytes ?? new Uint8Array()) as typeof ref;
    } catch {
      return undefined;
    }
    if (ref.format > FORMAT)
      throw new InputError(`${name} was stored by a later release of Tenfold. Upgrade to open it.`);
    return ref.value;
  }

  setRef(name: string, value: unknown): Promise<void> {
    return this.backend.write(name, encode({ format: FORMAT, value }));
  }

  /** Sets the reference unless it exists, and says whether it did. */
  createRef(name: string, value: unknown): Promise<boolean> {
    return this.backend.create(name, encode({ format: FORMAT, value }));
  }

  listRefs(prefix: string): Promise<string[]> {
    return this.backend.list(prefix);
  }

  deleteRef(name: string): Promise<void> {
    return this.backend.delete(name);
  }
}
