import { LRUCache } from 'lru-cache';
import { hashOf } from './hash.js';

/** Keeps the latest few of something that is slow to load, for the next step that needs the same. */
export class LatestLoaded<T extends object> {
  private readonly held: LRUCache<string, T>;

  constructor(room = 1) {
    this.held = new LRUCache({ max: room });
  }

  /** Room is made before the loading, as two models may not fit in memory. */
  async get(identity: unknown, load: () => Promise<T>): Promise<T> {
    const key = hashOf(identity);
    const known = this.held.get(key);
    if (known) return known;
    await this.clear(this.held.max - 1);
    const value = await load();
    this.held.set(key, value);
    return value;
  }

  /** Releases all but the latest `kept`. */
  async clear(kept = 0): Promise<void> {
    while (this.held.size > kept) await (this.held.pop() as { release?(): Promise<void> }).release?.();
  }
}
