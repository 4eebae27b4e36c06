import type { Precision } from '../base/device.js';
import { Subprocess } from '../base/subprocess.js';
import type { Answer } from '../formats/answer.js';
import type { TrainingRow } from '../inference/model-types.js';
import { MODELS } from '../models/index.js';
import type { ModelSource } from '../models/load.js';
import type { PackedModel } from '../models/packed-model.js';
import { membersOf } from '../models/spec.js';
import type { ModelFunctions } from './model-main.js';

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

export async function loadingOf({ locate, ...packed }: ModelSource, computing: Computing): Promise<Loading> {
  const paths: Loading['paths'] = {};
  for (const { name, encoder, vectors } of membersOf(packed.model)) {
    if (vectors) paths[vectors.name] = await locate(vectors, 'vectors');
    else if (encoder && !MODELS[name].script) paths[encoder.name] = await locate(encoder, 'encoder');
  }
  return { packed, paths, ...computing };
}

type Call<T> = (functions: Subprocess<ModelFunctions>['call']) => Promise<T>;

/** A model in a child process. Its calls take turns, and those of a lower rank go first. */
export class ModelProcess {
  /** Its classes, or else its entity types. */
  labels: string[] = [];
  private child!: Subprocess<ModelFunctions>;
  private restarting?: Promise<void>;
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
    const child = new Subprocess<ModelFunctions>(new URL('./model-main.js', import.meta.url), "The model's process");
    const kill = () => void child.kill();
    signal.addEventListener('abort', kill);
    void child.ended.then(() => signal.removeEventListener('abort', kill));
    this.child = child;
    try {
      this.labels = await child.call.load(this.loading);
    } catch (error) {
      await child.kill();
      throw error;
    }
  }

  predict(texts: string[], rank: number, explain: boolean): Promise<Answer[]> {
    return this.call((functions) => functions.predict(texts, rank, explain));
  }

  nearestRows(text: string, count: number): Promise<TrainingRow[]> {
    return this.call((functions) => functions.nearestRows(text, count));
  }

  /** Ends the process, once it has answered. */
  async stop(): Promise<void> {
    await this.pending;
    await this.child.kill();
  }

  private call<T>(work: Call<T>): Promise<T> {
    const result = this.callAlive(work);
    this.pending = Promise.allSettled([this.pending, result]).then(() => undefined);
    return result;
  }

  /** A process that has died is started again, once for all the calls that it had in hand. */
  private async callAlive<T>(work: Call<T>): Promise<T> {
    await this.restarting;
    const { child } = this;
    try {
      return await work(child.call);
    } catch (error) {
      if (child.isAlive) throw error;
      if (this.child === child) this.restarting = this.start().finally(() => (this.restarting = undefined));
      await this.restarting;
      return work(this.child.call);
    }
  }
}
