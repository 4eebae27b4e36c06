import { hashOf } from '../base/hash.js';
import type { Job, Progress } from '../base/job.js';
import type { BlobId } from '../spec/run-spec.js';
import { STEPS, type StepName } from '../spec/steps.js';
import type { Store } from '../store/store.js';

const DEVICE = { provider: 'cpu', precision: 'float32' };
const CHECKPOINT_INTERVAL_MS = 5_000;
/** A large checkpoint is saved less often, so that saving takes at most this share of the time. */
const CHECKPOINT_SHARE = 0.03;

/** Every string in a step's result is a blob. */
export type StepResult = Record<string, BlobId | number | undefined>;

/** Makes each step happen once: a step that finds its result returns it, and of two racing results the first wins. */
export class StepCache {
  constructor(
    private readonly store: Store,
    private readonly progress: Progress,
  ) {}

  /** The stored result, if its blobs are all sound. */
  async find<Result extends StepResult>(step: StepName, inputs: unknown): Promise<Result | undefined> {
    const stored = await this.store.getRef<{ result: Result }>(`steps/${keyOf(step, inputs)}`);
    for (const id of blobsOf(stored?.result)) if (!(await this.store.find(id))) return undefined;
    return stored?.result;
  }

  async once<Result extends StepResult>(
    step: StepName,
    inputs: unknown,
    compute: (job: Job) => Promise<Result>,
  ): Promise<Result> {
    const key = keyOf(step, inputs);
    let result = await this.find<Result>(step, inputs);
    if (!result) {
      const start = performance.now();
      result = await compute(this.job(key));
      const record = { step, result, seconds: (performance.now() - start) / 1000 };
      if (!(await this.store.createRef(`steps/${key}`, record))) {
        const first = await this.find<Result>(step, inputs);
        if (first) result = first;
        else await this.store.setRef(`steps/${key}`, record);
      }
    }
    await this.replaceCheckpoint(key, undefined);
    return result;
  }

  /** Deletes a step's result. Whoever needs it later computes it again. */
  async forget(step: StepName, inputs: unknown): Promise<void> {
    const name = `steps/${keyOf(step, inputs)}`;
    const stored = await this.store.getRef<{ result: StepResult }>(name);
    for (const id of blobsOf(stored?.result)) await this.store.discard(id);
    await this.store.deleteRef(name);
  }

  private job(key: string): Job {
    let due = 0;
    return {
      progress: this.progress,
      restore: async () => {
        const id = await this.store.getRef<BlobId>(`checkpoints/${key}`);
        return id === undefined ? undefined : this.store.find(id);
      },
      checkpoint: async (serialise) => {
        const start = performance.now();
        if (start < due) return;
        await this.replaceCheckpoint(key, await this.store.put(serialise()));
        due = start + Math.max(CHECKPOINT_INTERVAL_MS, (performance.now() - start) / CHECKPOINT_SHARE);
      },
    };
  }

  private async replaceCheckpoint(key: string, id: BlobId | undefined): Promise<void> {
    const name = `checkpoints/${key}`;
    const earlier = await this.store.getRef<BlobId>(name);
    await (id ? this.store.setRef(name, id) : this.store.deleteRef(name));
    if (earlier && earlier !== id) await this.store.discard(earlier);
  }
}

export function keyOf(step: StepName, inputs: unknown): string {
  const { version, accelerated } = STEPS[step];
  return hashOf({ step, version, device: accelerated ? DEVICE : undefined, inputs });
}

function blobsOf(result: StepResult = {}): BlobId[] {
  return Object.values(result).filter((value) => typeof value === 'string');
}
