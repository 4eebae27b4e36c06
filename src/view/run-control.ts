import { isTeam } from '../base/settings.js';
import { Tenfold } from '../client/tenfold.js';
import { readOutcome, type RunRecord } from '../runs/records.js';
import { isActive, statusOf } from '../runs/status.js';
import type { Site } from './site.js';

/** Cancels and resumes runs. The orders for one run take turns, so a second click finds the first one carried out. */
export class RunControl {
  private readonly tenfold: Tenfold;
  private readonly turns = new Map<string, Promise<unknown>>();
  private readonly working = new Map<string, Promise<unknown>>();

  constructor(private readonly site: Site) {
    this.tenfold = new Tenfold(site.settings);
  }

  cancel({ id }: RunRecord): Promise<unknown> {
    return this.inTurn(id, () => this.tenfold.cancel(id));
  }

  /** It answers once the run has started, and throws if it does not. */
  resume(record: RunRecord): Promise<unknown> {
    const { settings, store } = this.site;
    return this.inTurn(record.id, async () => {
      if (isActive(await statusOf(store, record))) return;
      await (isTeam(settings) ? this.tenfold.resubmit(record.id) : this.workOn(record.id));
    });
  }

  private inTurn(run: string, order: () => Promise<unknown>): Promise<unknown> {
    const turn = (this.turns.get(run) ?? Promise.resolve()).then(order, order);
    this.turns.set(run, turn);
    return turn;
  }

  /** Alone, this process does the work. What goes wrong once it has started is in the run's outcome. */
  private async workOn(run: string): Promise<void> {
    const { store, signal, keepUntilDone } = this.site;
    if (this.working.has(run) && !(await readOutcome(store, run))) return;
    // The workers of a run that has just ended may still be stopping.
    await this.working.get(run);
    await new Promise((started, failed) => {
      const work = this.tenfold
        .resume(run, { signal, started })
        .then(started, failed)
        .finally(() => this.working.delete(run));
      this.working.set(run, work);
      keepUntilDone(work);
    });
  }
}
