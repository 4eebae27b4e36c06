import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { ExplainedError } from '../../base/errors.js';
import type { Answer } from '../../deploy/answer.js';
import type { ModelSource } from '../../deploy/source.js';
import { MODELS } from '../../models/index.js';
import type { PackedModel } from '../../models/packed-model.js';
import type { Precision } from '../../spec/engine.js';
import { membersOf } from '../../spec/run-spec.js';

export interface Computing {
  precision?: Precision;
  threshold?: number;
  threads?: number;
}

/** All that the process needs, so that it can be started again while the store is away. */
export interface Loading extends Computing {
  packed: PackedModel;
  /** Of the pretrained parts, by name. */
  paths: Record<string, string>;
}

export type Call = Loading | { texts: string[]; rank: number };
export type Reply = { id: number } & ({ predictions: Answer[] } | { error: string });

export async function loadingOf({ locate, ...packed }: ModelSource, computing: Computing): Promise<Loading> {
  const paths: Loading['paths'] = {};
  for (const { name, encoder, vectors } of membersOf(packed.model)) {
    if (vectors) paths[vectors.name] = await locate(vectors, 'vectors');
    else if (encoder && !MODELS[name].script) paths[encoder.name] = await locate(encoder, 'encoder');
  }
  return { packed, paths, ...computing };
}

class ProcessEnded extends ExplainedError {}

/** A model in a child process. Its calls take turns, and those of a lower rank go first. */
export class ModelProcess {
  private child?: ChildProcess;
  private restarting?: Promise<void>;
  private calls = 0;
  private pending: Promise<unknown> = Promise.resolve();

  /** When `signal` aborts, the process ends at once. */
  constructor(
    private readonly loading: Loading,
    private readonly signal: AbortSignal,
  ) {}

  /** Resolves when the model is loaded and warm. */
  async start(): Promise<void> {
    const { signal } = this;
    signal.throwIfAborted();
    const child = fork(new URL('./model-main.js', import.meta.url), {
      execArgv: [],
      serialization: 'advanced',
      // A crash could print a user's text.
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const kill = () => child.kill('SIGKILL');
    signal.addEventListener('abort', kill);
    child.on('error', () => undefined).once('exit', () => signal.removeEventListener('abort', kill));
    this.child = child;
    try {
      await this.call(this.loading);
    } catch (error) {
      await this.kill();
      throw error;
    }
  }

  predict(texts: string[], rank: number): Promise<Answer[]> {
    const answers = this.callAlive({ texts, rank });
    this.pending = Promise.allSettled([this.pending, answers]).then(() => undefined);
    return answers;
  }

  /** Ends the process, once it has answered. */
  async stop(): Promise<void> {
    await this.pending;
    await this.kill();
  }

  private async kill(): Promise<void> {
    const child = this.child!;
    if (child.exitCode === null && child.signalCode === null && child.kill('SIGKILL')) await once(child, 'exit');
  }

  /** A process that has died is started again, once for all the calls that it had in hand. */
  private async callAlive(message: Call): Promise<Answer[]> {
    await this.restarting;
    const { child } = this;
    return this.call(message).catch(async (error) => {
      if (!(error instanceof ProcessEnded)) throw error;
      if (this.child === child) this.restarting = this.start().finally(() => (this.restarting = undefined));
      await this.restarting;
      return this.call(message);
    });
  }

  private call(message: Call): Promise<Answer[]> {
    const child = this.child!;
    const id = this.calls++;
    return new Promise((resolve, reject) => {
      const forget = () => child.off('message', answered).off('exit', ended);
      function answered(reply: Reply) {
        if (reply.id !== id) return;
        forget();
        if ('error' in reply) reject(new ExplainedError(reply.error));
        else resolve(reply.predictions);
      }
      function ended() {
        forget();
        reject(new ProcessEnded("The model's process ended. It may have run out of memory."));
      }
      child.on('message', answered).on('exit', ended);
      child.send({ ...message, id }, (error) => error && ended());
    });
  }
}
