import { randomUUID } from 'node:crypto';
import { DAYS_SHOWN, saveTraffic, today, type Traffic } from '../registry/traffic.js';
import type { Served } from './fallback.js';
import type { Log, ServedModel } from './served-model.js';

const SAVE_MS = 10_000;

/** Who answered this server's texts, by day. For a named model the counts also go to the store. */
export class TrafficCounts {
  days: Traffic[] = [];
  private readonly server = randomUUID();
  private readonly unsaved = new Set<Traffic>();
  private saving = Promise.resolve();
  private isFailing = false;
  private readonly timer = setInterval(() => this.save(), SAVE_MS).unref();

  constructor(
    private readonly served: ServedModel,
    private readonly log: Log,
  ) {}

  add(predictions: readonly Served[]): void {
    if (predictions.length === 0) return;
    const day = today();
    if (this.days.at(-1)?.day !== day)
      this.days = [...this.days, { day, model: 0, fallback: 0, unanswered: 0 }].slice(-DAYS_SHOWN);
    const traffic = this.days.at(-1)!;
    for (const { label, answeredBy } of predictions) traffic[label === null ? 'unanswered' : answeredBy]++;
    this.unsaved.add(traffic);
  }

  close(): Promise<void> {
    clearInterval(this.timer);
    this.save();
    return this.saving;
  }

  private save(): void {
    const { named } = this.served;
    const days = [...this.unsaved];
    this.unsaved.clear();
    if (!named) return;
    for (const traffic of days) {
      this.saving = this.saving.then(async () => {
        try {
          await saveTraffic(named.store, named.name, this.server, traffic);
          this.isFailing = false;
        } catch (error) {
          this.unsaved.add(traffic);
          if (!this.isFailing) this.log('Counts not saved', { cause: (error as Error).message });
          this.isFailing = true;
        }
      });
    }
  }
}
