import type { Settings } from '../base/settings.js';
import { Subprocess } from '../base/subprocess.js';
import type { ComputeFunctions, ComputeParent, ComputeRequest } from './compute-main.js';

/** ONNX Runtime does not give all of its memory back, so a process past this size is replaced before other work. */
const REPLACE_ABOVE_BYTES = 1800 * 2 ** 20;
/** How long a step that is told to stop may take over its checkpoint. */
const CHECKPOINT_MS = 20_000;

/** Runs activities in a child process, which can block for as long as it likes and can be stopped at once. */
export class ComputeProcess {
  private child?: Subprocess<ComputeFunctions>;
  private progress?: (fraction: number) => void;
  private last?: { activity: string; memory: number };

  constructor(private readonly settings: Settings) {}

  /** When `signal` aborts, the step saves a checkpoint if it keeps any, and the process ends. */
  async call(request: ComputeRequest, progress: (fraction: number) => void, signal: AbortSignal): Promise<unknown> {
    const { last } = this;
    // The shards of a step share what it has loaded.
    const isNextShard = last?.activity === request.activity && request.info.part;
    if (last && last.memory > REPLACE_ABOVE_BYTES && !isNextShard) await this.stop();
    signal.throwIfAborted();
    const child = this.start();
    let deadline: NodeJS.Timeout | undefined;
    const stop = () => {
      deadline = setTimeout(() => void child.kill(), CHECKPOINT_MS);
      child.call.stop().catch(() => undefined);
    };
    signal.addEventListener('abort', stop);
    this.progress = progress;
    try {
      const { result, memory } = await child.call.run(request);
      this.last = { activity: request.activity, memory };
      return result;
    } finally {
      signal.removeEventListener('abort', stop);
      clearTimeout(deadline);
      if (signal.aborted) await this.stop();
    }
  }

  /** Starts the process unless it is running. */
  start(): Subprocess<ComputeFunctions> {
    if (this.child?.isAlive) return this.child;
    const parent: ComputeParent = { progress: (fraction) => this.progress?.(fraction) };
    this.child = new Subprocess(new URL('./compute-main.js', import.meta.url), 'The compute process', parent);
    void this.child.call.open.asEvent(this.settings);
    return this.child;
  }

  async stop(): Promise<void> {
    this.last = undefined;
    await this.child?.kill();
  }
}
