import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import type { Failure } from '../pipelines/cells.js';
import type { Outcome, RunSpec } from '../pipelines/spec.js';
import type { Entry } from '../store/backend.js';
import { DamagedRecordError, orDamage } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { currentRun, type StoredRun } from './migrations.js';
import type { Options } from './options/index.js';
import type { Report } from './report/report.js';

export interface RunRecord {
  id: string;
  /** When it was first started, and last resumed or asked for again, as ISO dates. */
  started: string;
  resumed?: string;
  version: string;
  /** The absolute path or `s3://` address of the training file or the grid, and the hash of its content. */
  file: string;
  fileHash: string;
  /** The absolute paths of all the files that it read. Outputs are no more open than these. */
  inputs?: string[];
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

/** A run with no outcome and no step in hand is waiting if standing workers do the work, and else interrupted. */
export type RunState = Outcome['state'] | 'running' | 'waiting' | 'interrupted' | 'damaged';

export const saveRun = (store: Store, record: RunRecord) => store.setRef(`runs/${record.id}`, record);
export const saveOutcome = (store: Store, run: string, outcome: Outcome) => store.setRef(`outcomes/${run}`, outcome);
export const readOutcome = (store: Store, run: string) => store.getRef<Outcome>(`outcomes/${run}`);
export const clearOutcome = (store: Store, run: string) => store.delete(`outcomes/${run}`);

export async function loadRecord(store: Store, run: string): Promise<RunRecord | undefined> {
  const record = await store.getRef<StoredRun<RunRecord>>(`runs/${run}`);
  return record && currentRun(record);
}

export async function readRun(store: Store, run: string): Promise<RunRecord> {
  const record = await loadRecord(store, run);
  if (!record) throw new InputError(`The record of run ${run} is missing. Run the same command again.`);
  return record;
}

export async function failureMessage(store: Store, failure: Failure): Promise<string> {
  const explanation = failure.explanation && (await store.find(failure.explanation));
  return explanation ? new TextDecoder().decode(explanation) : failure.message;
}

/** The part of a key after its prefix, such as a run's id. */
export const nameIn = ({ key }: { key: string }) => key.split('/')[1];

/** A run whose own record cannot be read. Of it only the id is known, and when the record was last written. */
export interface DamagedRun {
  id: string;
  started: string;
  damage: DamagedRecordError;
}

export const isDamaged = (run: RunRecord | DamagedRun) => 'damage' in run;

/** Whether a run is of `train` or `run`, and not of `augment`. */
export const trainsModels = ({ specs }: Pick<RunRecord, 'specs'>) => specs[0].command !== 'augment';

/** The `format` of a run that had no file of rows. Its `file` is that of the names. */
export const NAMES_ALONE = 'label names';
export const isOfNames = ({ format }: RunRecord) => format === NAMES_ALONE;

export const lastBegun = ({ started, resumed = started }: Pick<RunRecord, 'started' | 'resumed'>) => resumed;

/** Latest first. */
export async function listRuns(store: Store, prefix = ''): Promise<(RunRecord | DamagedRun)[]> {
  const entries = (await store.list('runs')).filter((entry) => nameIn(entry).startsWith(prefix));
  const read = async (entry: Entry) => {
    const record = await orDamage(loadRecord(store, nameIn(entry)));
    if (!(record instanceof DamagedRecordError)) return record;
    return { id: nameIn(entry), started: new Date(entry.modified).toISOString(), damage: record };
  };
  const runs = await pMap(entries, read, READS);
  return runs.filter((run) => run !== undefined).sort((a, b) => lastBegun(b).localeCompare(lastBegun(a)));
}

/** The one run whose id starts with `prefix`, even if it is damaged. */
export async function runStartingWith(store: Store, prefix: string): Promise<RunRecord | DamagedRun> {
  const matches = await listRuns(store, prefix);
  if (matches.length === 1) return matches[0];
  throw new InputError(
    `${matches.length === 0 ? 'No run' : 'More than one run'} starts with ${prefix}. See: tenfold runs`,
  );
}

/**
 * The run whose id starts with `prefix`. Without one it is the latest that `suits`, and in a bucket only of the
 * caller's own.
 */
export async function findRun(
  { store, settings }: { store: Store; settings: Settings },
  prefix?: string,
  suits: (run: RunRecord) => boolean = () => true,
): Promise<RunRecord> {
  if (prefix) {
    const run = await runStartingWith(store, prefix);
    if (isDamaged(run)) throw run.damage;
    return run;
  }
  const runs = await listRuns(store);
  const damaged = runs.find(isDamaged);
  if (damaged)
    throw new InputError(`${damaged.damage.message}\nIt may be the latest run. To use another, give its id.`);
  const isMine = ({ owner, by }: RunRecord) => !settings.store || [owner, by].includes(settings.user);
  const latest = (runs as RunRecord[]).find((run) => isMine(run) && suits(run));
  if (latest) return latest;
  throw new InputError(
    `There are no runs ${settings.store ? 'of yours ' : ''}here yet. Start one with: tenfold train FILE`,
  );
}

export async function reportOf(store: Store, outcome?: Outcome): Promise<Report | undefined> {
  const bytes = outcome?.state === 'finished' && (await store.find(outcome.report));
  return bytes ? (JSON.parse(new TextDecoder().decode(bytes)) as Report) : undefined;
}
