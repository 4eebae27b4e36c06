// The store is the record of a schedule and of its firings. Temporal only keeps the time.
import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import { printable } from '../base/messages.js';
import type { Failure } from '../pipelines/cells.js';
import type { RunSpec } from '../pipelines/spec.js';
import { currentSchedule } from '../runs/migrations.js';
import type { Options } from '../runs/options/index.js';
import { failureMessage, readOutcome } from '../runs/records.js';
import { isKey } from '../store/backend.js';
import { DamagedRecordError, orDamage } from '../store/records.js';
import { READS, type Store } from '../store/store.js';

export interface ScheduleRecord {
  name: string;
  /** It is `run` where the options compare several methods. */
  command: 'train' | 'run';
  cron: string;
  timezone: string;
  paused: boolean;
  owner?: string;
  /** An absolute path or an `s3://` address, as are the files among the options. */
  file: string;
  options: Options;
  /** As they were resolved when it was created. */
  methods: Pick<RunSpec, 'models' | 'augmenters'>;
}

/** What a firing's workflow knows at its end. It has no run if the data was unchanged or could not be read. */
export interface ScheduledRun {
  run?: string;
  fingerprint?: string;
  failure?: Failure;
}

export interface ScheduleHistory {
  last?: { at: string; outcome: 'trained' | 'unchanged' | 'failed'; run?: string; error?: string };
  /** The last that trained. `count` numbers those, and `fingerprint` hashes the data and the spec. */
  lastSuccess?: { at: string; run: string; count: number; fingerprint: string };
}

/** A time on the schedule's own clock, as in 2026-01-31 03:00 Europe/Berlin. */
export const inZone = (time: string, timeZone: string) =>
  `${new Date(time).toLocaleString('sv-SE', { timeZone }).slice(0, 16)} ${timeZone}`;

export const createSchedule = (store: Store, record: ScheduleRecord) =>
  store.createRef(`schedules/${record.name}`, record);
export const saveSchedule = (store: Store, record: ScheduleRecord) => store.setRef(`schedules/${record.name}`, record);

/** A damaged one throws, unless `onDamage` is there to be told of it. */
export async function listSchedules(store: Store, onDamage?: (key: string) => void): Promise<ScheduleRecord[]> {
  const read = async ({ key }: { key: string }) => {
    const record = await orDamage(store.getRef<ScheduleRecord>(key));
    if (!(record instanceof DamagedRecordError)) return record ? currentSchedule(record) : [];
    if (!onDamage) throw record;
    onDamage(key);
    return [];
  };
  return (await pMap(await store.list('schedules'), read, READS)).flat();
}

export async function readSchedule(store: Store, name: string): Promise<ScheduleRecord> {
  const record = isKey(name) && !name.includes('/') && (await store.getRef<ScheduleRecord>(`schedules/${name}`));
  if (!record) throw new InputError(`There is no schedule ${printable(name)}. See: tenfold schedule list`);
  return currentSchedule(record);
}

export async function deleteSchedule(store: Store, name: string): Promise<void> {
  for (const prefix of ['schedules', 'firings']) await store.delete(`${prefix}/${name}`);
}

/** A damaged record shows as a failed firing, so that the next one trains. */
export async function readHistory(store: Store, name: string): Promise<ScheduleHistory> {
  const firings = await orDamage(store.getRef<ScheduleHistory>(`firings/${name}`));
  if (!(firings instanceof DamagedRecordError)) return firings ?? {};
  const at = new Date((await store.stat(firings.key))?.modified ?? Date.now()).toISOString();
  return { last: { at, outcome: 'failed', error: firings.message } };
}

/** Firings never overlap, so this has one writer. */
export async function saveScheduledRun(
  store: Store,
  name: string,
  { run, fingerprint, failure }: ScheduledRun,
): Promise<void> {
  if (!(await store.stat(`schedules/${name}`))) return;
  const firings = await readHistory(store, name);
  const at = new Date().toISOString();
  const outcome = run ? await readOutcome(store, run) : undefined;
  const fault = outcome?.state === 'failed' ? outcome : failure;
  if (fault || outcome?.state === 'cancelled') {
    const error = outcome?.state === 'cancelled' ? 'The run was cancelled.' : await failureMessage(store, fault!);
    firings.last = { at, outcome: 'failed', run, error };
  } else {
    firings.last = { at, outcome: run ? 'trained' : 'unchanged', run };
    const { count = 0, run: before } = firings.lastSuccess ?? {};
    if (run && run !== before) firings.lastSuccess = { at, run, count: count + 1, fingerprint: fingerprint! };
  }
  await store.setRef(`firings/${name}`, firings);
}
