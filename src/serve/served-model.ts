// The model that answers now. For NAME@ALIAS, it follows the alias.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError, StoreError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { sourceOf, type ModelOptions } from '../client/models.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import type { Answer } from '../formats/answer.js';
import type { TrainingRow } from '../inference/model-types.js';
import type { ModelSource } from '../models/load.js';
import { findModel, fromVersion, versionAt, type Version } from '../registry/named-models.js';
import { servicesFor, type Services } from '../runs/services.js';
import type { Origin } from '../runs/stored-model.js';
import type { Store } from '../store/store.js';
import { loadingOf, ModelProcess, type Computing } from './model-process.js';

const POLL_MS = 1000;
/** A version that would not load is tried again after this, as its download or its blob may have been mended. */
const RETRY_MS = 60_000;

export interface Identity extends Pick<ModelSource, 'combinations' | 'textColumns'> {
  /** `NAME@VERSION`, a run's id, or a folder's name. */
  model: string;
  version?: number;
  task: TaskName;
  /** The least probability of an answer. */
  threshold: number;
}

export type Log = (message: string, fields?: Record<string, unknown>) => void;

export interface Named {
  name: string;
  store: Store;
}

type Options = Omit<ModelOptions, 'force'> & Computing & { settings: Settings; log: Log };

export class ServedModel {
  /** Why the alias's version is not the one that answers, or why that is unknown. */
  stale?: string;
  /** Absent for a run or a folder. */
  named?: Named;
  private current!: { identity: Identity; process: ModelProcess; packed?: string };
  private readonly closing = new AbortController();

  constructor(private readonly options: Options) {}

  get identity(): Identity {
    return this.current.identity;
  }

  /** Undefined unless the model gives each text one label. */
  get classes(): string[] | undefined {
    return TASKS[this.identity.task].heads.includes('label') ? this.current.process.labels : undefined;
  }

  async open(reference: string): Promise<void> {
    const named = !existsSync(reference) && !this.options.student && /^([\w-]+)@([\w-]+)$/.exec(reference);
    if (!named) {
      const source: ModelSource & { origin?: Origin } = await sourceOf(reference, this.options);
      this.current = await this.load(source, { model: source.origin?.run ?? basename(resolve(reference)) });
      return;
    }
    const [, name, mark] = named;
    const services = servicesFor(this.options.settings);
    this.named = { name, store: services.store };
    await this.swapTo(services, name, versionAt(await findModel(services.store, name), mark));
    if (!/^\d+$/.test(mark)) void this.follow(services, name, mark);
  }

  /** One version answers all the texts. */
  async predict(
    texts: string[],
    rank: number,
    explain: boolean,
  ): Promise<{ identity: Identity; predictions: Answer[] }> {
    const { identity, process } = this.current;
    return { identity, predictions: await process.predict(texts, rank, explain) };
  }

  nearestRows(text: string, count: number): Promise<TrainingRow[]> {
    return this.current.process.nearestRows(text, count);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.current?.process.stop();
  }

  private async load(source: ModelSource, naming: Pick<Identity, 'model' | 'version'>) {
    const { precision, threshold, settings } = this.options;
    const loading = await loadingOf(source, { precision, threshold, threads: settings.threads });
    const process = new ModelProcess(loading, this.closing.signal);
    await process.start().catch((error: Error) => Promise.reject(new InputError(error.message)));
    const { task, calibration, combinations, textColumns } = source;
    const least = threshold ?? calibration?.[TASKS[task].heads[0]]?.threshold ?? 0;
    return { identity: { ...naming, task, threshold: least, combinations, textColumns }, process };
  }

  private async swapTo(services: Services, name: string, wanted: Version): Promise<void> {
    const { version, packed } = wanted;
    const loaded = await this.load(await fromVersion(services, wanted), { model: `${name}@${version}`, version });
    const earlier = this.current as typeof this.current | undefined;
    this.current = { ...loaded, packed };
    if (!earlier) return;
    this.options.log('Model swapped', { model: loaded.identity.model, earlier: earlier.identity.model });
    await earlier.process.stop();
  }

  private async follow(services: Services, name: string, alias: string): Promise<void> {
    const { signal } = this.closing;
    let settled = { log: '', until: Infinity, stale: undefined as string | undefined };
    while (await setTimeout(POLL_MS, true, { signal }).catch(() => false)) {
      let log: string | undefined;
      try {
        // The events are read only when their list has changed.
        log = JSON.stringify(await services.store.list(`models/${name}`));
        if (log !== settled.log || Date.now() > settled.until) {
          const wanted = versionAt(await findModel(services.store, name), alias);
          const isServed = wanted.version === this.identity.version && wanted.packed === this.current.packed;
          if (!isServed) await this.swapTo(services, name, wanted);
          settled = { log, until: Infinity, stale: undefined };
        }
        this.note(settled.stale);
      } catch (error) {
        const { message } = error as Error;
        if (log && !(error instanceof StoreError)) settled = { log, until: Date.now() + RETRY_MS, stale: message };
        if (!signal.aborted) this.note(message);
      }
    }
  }

  private note(stale: string | undefined): void {
    if (stale === this.stale) return;
    this.stale = stale;
    this.options.log(stale ? 'Alias not followed' : 'Alias followed', { model: this.identity.model, cause: stale });
  }
}
