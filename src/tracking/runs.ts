import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import type { Failure } from '../spec/cells.js';
import type { Command, Options } from '../spec/options.js';
import type { BlobId, RunSpec } from '../spec/run-spec.js';
import { READS, type Store } from '../store/store.js';
import { fromFormat1, type Format1Record } from './format-1.js';
import type { Report } from './report.js';

export interface RunRecord {
  id: string;
  /** When it was last started or resumed, as an ISO date. */
  started: string;
  version: string;
  /** The absolute path or `s3://` address of the training file or the grid, and the hash of its content. */
  file: string;
  fileHash: string;
  /** As given, with `output` absolute. */
  options: Options;
  /** One for each data set. */
  specs: RunSpec[];
  /** Who started it, and who last started or resumed it. */
  owner?: string;
  by?: string;
  /** The format of the training file. */
  format?: string;
  /** If standing workers do the work: the `RUN_VERSION` of those that can. */
  generation?: number;
}

export type Outcome =
  /** `models` has the model that was handed over for each data set. */
  | { state: 'finished'; report: BlobId; models?: (BlobId | null)[] }
  | { state: 'cancelled' }
  | ({ state: 'failed' } & Failure);

/** A run with no outcome and no step in hand is waiting if standing workers do the work, and else interrupted. */
export type RunState = Outcome['state'] | 'running' | 'waiting' | 'interrupted';

export const saveRun = (store: Store, record: RunRecord) => store.setRef(`runs/${record.id}`, record);
export const saveOutcome = (store: Store, run: string, outcome: Outcome) => store.setRef(`outcomes/${run}`, outcome);
export const readOutcome = (store: Store, run: string) => store.getRef<Outcome>(`outcomes/${run}`);
export const clearOutcome = (store: Store, run: string) => store.delete(`outcomes/${run}`);

export async function loadRecord(store: Store, run: string): Promise<RunRecord | undefined> {
  const record = await store.getRef<RunRecord | Format1Record<RunRecord>>(`runs/${run}`);
  return record && 'spec' in record ? fromFormat1(record) : record;
}

export async function readRun(store: Store, run: string): Promise<RunRecord> {
  const record = await loadRecord(store, run);
  if (!record) throw new InputError(`The record of run ${run} is missing or corrupt. Run the same command again.`);
  return record;
}

export async function failureMessage(store: Store, failure: Failure): Promise<string> {
  const explanation = failure.explanation && (await store.find(failure.explanation));
  return explanation ? new TextDecoder().decode(explanation) : failure.message;
}

/** The part of a key after its prefix, such as a run's id. */
export const nameIn = ({ key }: { key: string }) => key.split('/')[1];

/** Latest first. */
export async function listRuns(store: Store, prefix = ''): Promise<RunRecord[]> {
  const ids = (await store.list('runs')).map(nameIn).filter((id) => id.startsWith(prefix));
  const records = await pMap(ids, (id) => loadRecord(store, id), READS);
  return records.filter((record) => record !== undefined).sort((a, b) => b.started.localeCompare(a.started));
}

/**
 * The run whose id starts with `prefix`. Without one it is the latest, of `command` if that is given, and in a bucket
 * only of the caller's own.
 */
export async function findRun(
  { store, settings }: { store: Store; settings: Settings },
  prefix?: string,
  command?: Command,
): Promise<RunRecord> {
  const isMine = ({ owner, by }: RunRecord) => !settings.store || [owner, by].includes(settings.user);
  const matches = (await listRuns(store, prefix)).filter(
    (record) => prefix || (isMine(record) && (command ?? record.specs[0].command) === record.specs[0].command),
  );
  if (matches.length === 1 || (matches.length > 1 && !prefix)) return matches[0];
  if (!prefix)
    throw new InputError(
      `There are no runs ${settings.store ? 'of yours ' : ''}here yet. Start one with: tenfold run FILE`,
    );
  throw new InputError(
    `${matches.length === 0 ? 'No run' : 'More than one run'} starts with ${prefix}. See: tenfold runs`,
  );
}

export async function reportOf(store: Store, outcome?: Outcome): Promise<Report | undefined> {
  const bytes = outcome?.state === 'finished' && (await store.find(outcome.report));
  return bytes ? (JSON.parse(new TextDecoder().decode(bytes)) as Report) : undefined;
}
