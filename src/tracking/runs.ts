import { InputError } from '../base/errors.js';
import type { Failure } from '../spec/cells.js';
import type { Command, Options } from '../spec/options.js';
import type { BlobId, RunSpec } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import { fromFormat1, type Format1Record } from './format-1.js';

export interface RunRecord {
  id: string;
  /** When it was last started or resumed, as an ISO date. */
  started: string;
  version: string;
  /** The absolute path of the training file or the grid, and the hash of its content. */
  file: string;
  fileHash: string;
  /** As given, with `output` absolute. */
  options: Options;
  /** One for each data set. */
  specs: RunSpec[];
}

export type Outcome =
  /** `models` has the model that was handed over for each data set. */
  | { state: 'finished'; report: BlobId; models?: (BlobId | null)[] }
  | { state: 'cancelled' }
  | ({ state: 'failed' } & Failure);

/** An interrupted run has no outcome and no worker. */
export type RunState = Outcome['state'] | 'running' | 'interrupted';

export const saveRun = (store: Store, record: RunRecord) => store.setRef(`runs/${record.id}`, record);
export const saveOutcome = (store: Store, run: string, outcome: Outcome) => store.setRef(`outcomes/${run}`, outcome);
export const readOutcome = (store: Store, run: string) => store.getRef<Outcome>(`outcomes/${run}`);
export const clearOutcome = (store: Store, run: string) => store.deleteRef(`outcomes/${run}`);

async function loadRecord(store: Store, name: string): Promise<RunRecord | undefined> {
  const record = await store.getRef<RunRecord | Format1Record<RunRecord>>(name);
  return record && 'spec' in record ? fromFormat1(record) : record;
}

export async function readRun(store: Store, run: string): Promise<RunRecord> {
  const record = await loadRecord(store, `runs/${run}`);
  if (!record) throw new InputError(`The record of run ${run} is missing or corrupt. Run the same command again.`);
  return record;
}

export async function failureMessage(store: Store, failure: Failure): Promise<string> {
  const explanation = failure.explanation && (await store.find(failure.explanation));
  return explanation ? new TextDecoder().decode(explanation) : failure.message;
}

/** Latest first. */
export async function listRuns(store: Store): Promise<RunRecord[]> {
  const records: RunRecord[] = [];
  for (const name of await store.listRefs('runs')) {
    const record = await loadRecord(store, name);
    if (record) records.push(record);
  }
  return records.sort((a, b) => b.started.localeCompare(a.started));
}

/** The run whose id starts with `prefix`, or else the latest, which must be of `command` if that is given. */
export async function findRun(store: Store, prefix?: string, command?: Command): Promise<RunRecord> {
  const matches = (await listRuns(store)).filter(({ id, specs }) =>
    prefix ? id.startsWith(prefix) : (command ?? specs[0].command) === specs[0].command,
  );
  if (matches.length === 1 || (matches.length > 1 && !prefix)) return matches[0];
  if (!prefix) throw new InputError('There are no runs here yet. Start one with: tenfold run FILE');
  throw new InputError(
    `${matches.length === 0 ? 'No run' : 'More than one run'} starts with ${prefix}. See: tenfold runs`,
  );
}
