// `--max-requests`: one count for all the steps, retries and workers of a command.
import { InputError } from '../base/errors.js';
import { shortHash } from '../base/hash.js';
import { counted } from '../base/messages.js';
import { DEFAULT_MAX_REQUESTS, describeUse, type Use } from '../llm/use.js';
import { allowanceIn } from '../store/allowance.js';
import type { Store } from '../store/store.js';
import { lastBegun, readRun, type RunRecord } from './records.js';

export const capOf = ({ specs }: RunRecord) =>
  Math.min(...specs.map(({ maxRequests = DEFAULT_MAX_REQUESTS }) => maxRequests));

/** A command would otherwise be cut short by a cap that its user never chose. */
export function assertWithinCap({ record, use }: { record: RunRecord; use?: Use }): void {
  if (!use || use.requests <= capOf(record) || record.specs[0].maxRequests !== undefined) return;
  const enough = 100 * Math.ceil((1.2 * use.requests) / 100);
  throw new InputError(
    `That takes about ${describeUse(use)}, and a command may send ${capOf(record)}. To allow it: --max-requests ${enough}`,
  );
}

/** The cap as one step meets it. A step outside any run has none. */
export class RequestCap {
  isReached = false;
  private allowance?: Promise<() => Promise<boolean>>;

  constructor(
    private readonly store: Store,
    private readonly run?: string,
  ) {}

  readonly mayRequest = async (): Promise<boolean> => {
    if (!this.run) return true;
    const take = await (this.allowance ??= this.open());
    if (await take()) return true;
    if (!this.isReached) await this.store.setRef(`requests/${this.run}/capped`, null);
    this.isReached = true;
    return false;
  };

  /** Each start or resumption of a run is a command, and has a count of its own. */
  private async open() {
    const record = await readRun(this.store, this.run!);
    return allowanceIn(this.store, `requests/${record.id}/${shortHash(lastBegun(record))}`, capOf(record));
  }
}

/** What to tell the user if some requests were not sent. */
export async function capNote(store: Store, record: RunRecord): Promise<string | undefined> {
  if (!(await store.stat(`requests/${record.id}/capped`))) return undefined;
  return `It stopped asking after ${counted(capOf(record), 'request')}, and went on with what it had. A higher --max-requests asks only for the rest.`;
}
