// Keeps two people from getting the same text. Whoever first creates a text's record holds it for a while. After that
// the next record is raced for in the same way, so nothing needs compare-and-swap.
import pMap from 'p-map';
import { READS, type Store } from '../store/store.js';

/** An open page renews its hold. A hold outlasts its answer, which covers the time until the others have read that. */
export const HOLD_MS = 120_000;

interface Hold {
  key: string;
  seat: string;
  until: number;
}

export class Holds {
  /** The holds that are known, so that the store is asked once about each. */
  private readonly known = new Map<string, Hold>();

  constructor(
    private readonly store: Store,
    private readonly labelling: string,
  ) {}

  /** Says whether the text is now this browser's. A hold of its own is renewed once half of it has passed. */
  async take(id: string, seat: string): Promise<boolean> {
    for (let turn = 0; (this.known.get(id)?.until ?? 0) <= Date.now(); turn++) {
      const key = `holds/${this.labelling}/${id}-${turn}`;
      if (await this.store.createRef(key, seat)) this.known.set(id, { key, seat, until: Date.now() + HOLD_MS });
      else await this.learn(id, key);
    }
    const hold = this.known.get(id)!;
    if (hold.seat !== seat) return false;
    if (hold.until - Date.now() < HOLD_MS / 2) {
      hold.until = Date.now() + HOLD_MS;
      await this.store.setRef(hold.key, seat);
    }
    return true;
  }

  /** Frees a text that this browser holds. */
  async release(id: string, seat: string): Promise<void> {
    const hold = this.known.get(id);
    if (hold?.seat !== seat || hold.until <= Date.now()) return;
    this.known.delete(id);
    await this.store.delete(hold.key);
  }

  /** Removes them all once none is in force. Taking only the old ones could free a text that a later one holds. */
  async tidy(): Promise<void> {
    const entries = await this.store.list(`holds/${this.labelling}`);
    if (entries.some((entry) => this.store.ageOf(entry) < HOLD_MS)) return;
    await pMap(entries, ({ key }) => this.store.delete(key), READS);
  }

  private async learn(id: string, key: string): Promise<void> {
    const [entry, seat] = await Promise.all([this.store.stat(key), this.store.getRef<string>(key)]);
    if (entry && seat) this.known.set(id, { key, seat, until: Date.now() + HOLD_MS - this.store.ageOf(entry) });
  }
}
