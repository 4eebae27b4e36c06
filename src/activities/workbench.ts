import { hashOf } from '../base/hash.js';
import type { Progress } from '../base/job.js';
import type { ModelCache } from '../nn/pretrained/model-cache.js';
import type { Store } from '../store/store.js';
import { StepCache } from './step-cache.js';

/** Keeps the latest of something that is slow to load, for the next step that needs the same. */
export class Slot<T extends { release(): Promise<void> }> {
  private held?: { key: string; value: T };

  async get(identity: unknown, load: () => Promise<T>): Promise<T> {
    const key = hashOf(identity);
    if (this.held?.key !== key) {
      await this.clear();
      this.held = { key, value: await load() };
    }
    return this.held.value;
  }

  async clear(): Promise<void> {
    await this.held?.value.release();
    this.held = undefined;
  }
}

/** What compute activities work with. They run one at a time, so `progress` is that of the one that is running. */
export interface Workbench {
  store: Store;
  steps: StepCache;
  models: ModelCache;
  progress: Progress;
}

export function workbench(store: Store, models: ModelCache, progress: Progress): Workbench {
  return { store, steps: new StepCache(store), models, progress };
}
