import { hashOf } from './hash.js';

/** Keeps the latest few of something that is slow to load, for the next step that needs the same. */
export class Slot<T extends object> {
  private readonly held = new Map<string, T>();

  constructor(private readonly room = 1) {}

  async get(identity: unknown, load: () => Promise<T>): Promise<T> {
    const key = hashOf(identity);
    let value = this.held.get(key);
    this.held.delete(key);
    await this.clear(this.room - 1);
    value ??= await load();
    this.held.set(key, value);
    return value;
  }

  /** Releases all but the latest `kept`. */
  async clear(kept = 0): Promise<void> {
    for (const [key, value] of this.held) {
      if (this.held.size <= kept) return;
      this.held.delete(key);
      await (value as { release?(): Promise<void> }).release?.();
    }
  }
}
