import { range, sum } from '../base/collections.js';
import { hashOf } from '../base/hash.js';
import type { Job, Progress } from '../base/job.js';
import { PLAIN_ENGINE } from '../spec/engine.js';
import type { BlobId } from '../spec/run-spec.js';
import { STEPS, type Place, type StepName } from '../spec/steps.js';
import type { Store } from '../store/store.js';

const CHECKPOINT_INTERVAL_MS = 5_000;
/** A large checkpoint is saved less often, so that saving takes at most this share of the time. */
const CHECKPOINT_SHARE = 0.03;
const CURVE_POINTS = 50;

/** Every string in a step's result is a blob. A step that trains also gets `losses`. */
export type StepResult = Record<string, BlobId | number | undefined>;

/** The mean loss over each of some equal stretches of a training, as `[last step, loss]`. */
function curveOf(losses: readonly number[]): [number, number][] {
  const size = Math.ceil(losses.length / CURVE_POINTS);
  return range(Math.ceil(losses.length / size)).map((i) => {
    const stretch = losses.slice(i * size, (i + 1) * size);
    return [i * size + stretch.length, Number((sum(stretch) / stretch.length).toPrecision(4))];
  });
}

/** Makes each step happen once: a step that finds its result returns it, and of two racing results the first wins. */
export class StepCache {
  private place: Pick<Place, 'run' | 'engine'> = {};
  private used = new Set<string>();
  private checkpointing = false;
  private stopping = false;

  constructor(
    private readonly store: Store,
    private readonly progress: Progress,
  ) {}

  /** Says which run the next steps are of. */
  begin(place: Pick<Place, 'run' | 'engine'>): void {
    [this.place, this.used, this.checkpointing] = [place, new Set(), false];
  }

  /** Has the step in hand save a checkpoint and fail. False if it keeps none. */
  stopAtCheckpoint(): boolean {
    this.stopping = true;
    return this.checkpointing;
  }

  keyOf(step: StepName, inputs: unknown): string {
    const { version, accelerated } = STEPS[step];
    return hashOf({ step, version, device: accelerated ? (this.place.engine ?? PLAIN_ENGINE) : undefined, inputs });
  }

  /** The stored result, if its blobs are all sound. */
  async find<Result extends StepResult>(step: StepName, inputs: unknown): Promise<Result | undefined> {
    const [key, { run }] = [this.keyOf(step, inputs), this.place];
    // It comes first, so that `gc` leaves alone whatever the step has or will store.
    if (run && !this.used.has(key)) await this.store.setRef(`uses/${run}/${key}`, null);
    this.used.add(key);
    const stored = await this.store.getRef<{ result: Result }>(`steps/${key}`);
    for (const id of blobsOf(stored?.result)) if (!(await this.store.find(id))) return undefined;
    return stored?.result;
  }

  once<Result extends StepResult>(step: StepName, inputs: unknown, compute: (job: Job) => Promise<Result>) {
    return this.onceAfter(step, inputs, () => Promise.resolve(), compute);
  }

  /** The same for a step that needs others, which `prepare` takes only if its own result is not stored. */
  async onceAfter<Result extends StepResult, Prepared>(
    step: StepName,
    inputs: unknown,
    prepare: () => Promise<Prepared>,
    compute: (job: Job, prepared: Prepared) => Promise<Result>,
  ): Promise<Result & { losses?: BlobId }> {
    const stored = await this.find<Result>(step, inputs);
    if (stored) return stored;
    const [key, prepared] = [this.keyOf(step, inputs), await prepare()];
    const start = performance.now();
    let losses: readonly number[] | undefined;
    let result = await compute({ ...this.job(key), report: (each) => (losses = each) }, prepared);
    if (losses) result = { ...result, losses: await this.store.putJson(curveOf(losses)) };
    const record = { step, result, seconds: (performance.now() - start) / 1000 };
    if (!(await this.store.createRef(`steps/${key}`, record))) {
      const first = await this.find<Result>(step, inputs);
      if (first) result = first;
      else await this.store.setRef(`steps/${key}`, record);
    }
    if (this.checkpointing) await this.replaceCheckpoint(key, undefined);
    this.checkpointing = false;
    return result;
  }

  /** Deletes a trained model. Whoever needs it later trains it again. */
  async forgetModel(training: unknown): Promise<void> {
    const name = `steps/${this.keyOf('train', training)}`;
    const stored = await this.store.getRef<{ result: { model: BlobId } }>(name);
    if (stored) await this.store.discard(stored.result.model);
    await this.store.delete(name);
  }

  private job(key: string): Job {
    let due = 0;
    return {
      progress: this.progress,
      restore: async () => {
        this.checkpointing = true;
        const id = await this.store.getRef<BlobId>(`checkpoints/${key}`);
        return id === undefined ? undefined : this.store.find(id);
      },
      checkpoint: async (serialise) => {
        const start = performance.now();
        if (start < due && !this.stopping) return;
        await this.replaceCheckpoint(key, await this.store.put(serialise()));
        if (this.stopping) throw new Error('The step was stopped.');
        due = start + Math.max(CHECKPOINT_INTERVAL_MS, (performance.now() - start) / CHECKPOINT_SHARE);
      },
    };
  }

  private async replaceCheckpoint(key: string, id: BlobId | undefined): Promise<void> {
    const name = `checkpoints/${key}`;
    const earlier = await this.store.getRef<BlobId>(name);
    await (id ? this.store.setRef(name, id) : this.store.delete(name));
    if (earlier && earlier !== id) await this.store.discard(earlier);
  }
}

function blobsOf(result: StepResult = {}): BlobId[] {
  return Object.values(result).filter((value) => typeof value === 'string');
}
