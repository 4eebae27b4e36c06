import type { BlobId } from '../base/hash.js';
import type { Job } from '../base/job.js';
import type { Store } from '../store/store.js';

const INTERVAL_MS = 5_000;
/** A large checkpoint is saved less often, so that saving takes at most this share of the time. */
const MOST_SHARE = 0.03;

/** The checkpoints of the step in hand. */
export class Checkpoints {
  private inUse = false;
  private stopping = false;

  constructor(private readonly store: Store) {}

  /** Has the step save a checkpoint and fail. False if it keeps none. */
  stop(): boolean {
    this.stopping = true;
    return this.inUse;
  }

  of(key: string): Pick<Job, 'restore' | 'checkpoint'> {
    let due = 0;
    this.inUse = false;
    return {
      restore: async () => {
        this.inUse = true;
        const id = await this.store.getRef<BlobId>(`checkpoints/${key}`);
        return id === undefined ? undefined : this.store.find(id);
      },
      checkpoint: async (serialise) => {
        const start = performance.now();
        if (start < due && !this.stopping) return;
        await this.replace(key, await this.store.put(await serialise()));
        if (this.stopping) throw new Error('The step was stopped.');
        due = start + Math.max(INTERVAL_MS, (performance.now() - start) / MOST_SHARE);
      },
    };
  }

  async clear(key: string): Promise<void> {
    if (this.inUse) await this.replace(key, undefined);
    this.inUse = false;
  }

  private async replace(key: string, id: BlobId | undefined): Promise<void> {
    const name = `checkpoints/${key}`;
    const earlier = await this.store.getRef<BlobId>(name);
    await (id ? this.store.setRef(name, id) : this.store.delete(name));
    if (earlier && earlier !== id) await this.store.discard(earlier);
  }
}
