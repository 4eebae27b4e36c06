import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { ExplainedError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import type { ActivityInfo } from '../spec/step.js';

export interface Request {
  /** A step's name, or that of another activity. */
  activity: string;
  inputs: unknown;
  info: Omit<ActivityInfo, 'title'>;
}

export type Reply =
  | { fraction: number }
  | { done: true; result: unknown; memory: number }
  | { error: Error & { code?: string; explained: boolean } };

/** ONNX Runtime does not give all of its memory back, so a process past this size is replaced before other work. */
const REPLACE_ABOVE_BYTES = 1800 * 2 ** 20;
/** How long a step that is told to stop may take over its checkpoint. */
const CHECKPOINT_MS = 20_000;

/** Runs activities in a child process, which can block for as long as it likes and can be stopped at once. */
export class ComputeProcess {
  private child?: ChildProcess;
  private last?: { activity: string; memory: number };

  constructor(private readonly settings: Settings) {}

  /** When `signal` aborts, the step saves a checkpoint if it keeps any, and the process ends. */
  async call(request: Request, progress: (fraction: number) => void, signal: AbortSignal): Promise<unknown> {
    const { last } = this;
    // The shards of a step share what it has loaded.
    const isNextShard = last?.activity === request.activity && request.info.part;
    if (last && last.memory > REPLACE_ABOVE_BYTES && !isNextShard) await this.stop();
    signal.throwIfAborted();
    const child = this.start();
    let deadline: NodeJS.Timeout | undefined;
    const stop = () => {
      deadline = setTimeout(() => child.kill('SIGKILL'), CHECKPOINT_MS);
      child.send('stop', () => undefined);
    };
    signal.addEventListener('abort', stop);
    let listeners!: { message: (reply: Reply) => void; failure: (cause: unknown, killedBy?: string) => void };
    try {
      return await new Promise((resolve, reject) => {
        listeners = {
          message: (reply) => {
            if ('fraction' in reply) return progress(reply.fraction);
            if ('error' in reply) return reject(Object.assign(new Error(), reply.error));
            this.last = { activity: request.activity, memory: reply.memory };
            resolve(reply.result);
          },
          failure: (cause, killedBy) =>
            reject(
              new ExplainedError(
                `The compute process ended (${killedBy ?? String(cause)}). It may have run out of memory.`,
              ),
            ),
        };
        child.on('message', listeners.message).on('exit', listeners.failure).on('error', listeners.failure);
        child.send(request);
      });
    } finally {
      child.off('message', listeners.message).off('exit', listeners.failure).off('error', listeners.failure);
      signal.removeEventListener('abort', stop);
      clearTimeout(deadline);
      if (signal.aborted) await this.stop();
    }
  }

  /** Starts the process unless it is running. */
  start(): ChildProcess {
    if (this.child?.connected) return this.child;
    this.child = fork(new URL('./compute-main.js', import.meta.url), {
      execArgv: [],
      // A crash could print a user's text.
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.child.on('error', () => undefined).send(this.settings);
    return this.child;
  }

  async stop(): Promise<void> {
    const { child } = this;
    this.last = undefined;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill('SIGKILL');
    await once(child, 'exit');
  }
}
