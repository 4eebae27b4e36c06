import pMap from 'p-map';
import { sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { readSettings, type Settings } from '../base/settings.js';
import { servicesFor, type Services } from '../runs/services.js';
import type { Entry } from '../store/backend.js';
import { READS } from '../store/store.js';
import { dropDownloads } from '../store/uploads.js';
import { EVERYTHING, listUnder, prefixesOf, removeUnder, type Kept } from '../runs/erasure.js';
import { findGarbage, removeGarbage } from '../runs/garbage.js';
import { isDamaged, lastBegun, listRuns, nameIn, runStartingWith } from '../runs/records.js';
import { isActive, statusOf, type Status } from '../runs/status.js';

export interface CleanUp {
  /** The runs that would be deleted. */
  runs: string[];
  /** How many stored objects would go, and their size. */
  objects: number;
  bytes: number;
  /** How many more are unused, but too new to remove while work goes on. */
  spared: number;
  remove(): Promise<void>;
}

export interface CleanUpOptions {
  runs?: string[];
  olderThanDays?: number;
  /** What people and endpoints have said, which no run holds. */
  also?: Kept[];
  /** Everything in the project's store. */
  all?: boolean;
}

function assertIdle(statuses: Status[]): void {
  const active = statuses.find(isActive);
  if (active) throw new InputError(`Run ${active.run} is ${active.state}. First: tenfold cancel ${active.run}`);
}

const sizeOf = (entries: Entry[]) => ({ objects: entries.length, bytes: sum(entries.map(({ size }) => size)) });

async function planErasure({ store, settings }: Services): Promise<CleanUp> {
  const idleRuns = async () => {
    const statuses = await pMap(await listRuns(store), (record) => statusOf(store, record), READS);
    assertIdle(statuses);
    return statuses.map(({ run }) => run);
  };
  return {
    runs: await idleRuns(),
    ...sizeOf(await listUnder(store, EVERYTHING)),
    spared: 0,
    async remove() {
      await idleRuns();
      for (const entry of await store.list('schedules')) {
        const { Schedules } = await import('./schedules.js');
        await new Schedules(settings).delete(nameIn(entry));
      }
      await removeUnder(store, EVERYTHING);
      await dropDownloads(settings, store);
    },
  };
}

/**
 * What would be removed. By default that is whatever no run, model or schedule refers to. Given `runs`, or an age in
 * `olderThanDays`, it is those runs and all that only they use.
 */
export async function planCleanUp(
  { runs, olderThanDays, also = [], all: erasing }: CleanUpOptions = {},
  settings: Settings = readSettings(process.env),
): Promise<CleanUp> {
  const services = servicesFor(settings);
  const { store } = services;
  if (erasing) return planErasure(services);
  const kept = prefixesOf(also);
  if (runs?.includes('')) throw new InputError("A run's id cannot be empty.");
  const named = await pMap(runs ?? [], async (run) => statusOf(store, await runStartingWith(store, run)), READS);
  assertIdle(named);
  const before = Date.now() - (olderThanDays ?? 0) * 86_400_000;
  const all = olderThanDays === undefined ? [] : await listRuns(store);
  const aged = all.filter((run) => !isDamaged(run) && Date.parse(lastBegun(run)) < before);
  const chosen = [
    ...named,
    ...(await pMap(aged, (record) => statusOf(store, record), READS)).filter((each) => !isActive(each)),
  ];
  const ids = [...new Set(chosen.map(({ run }) => run))];
  const garbage = await findGarbage(store, runs || olderThanDays !== undefined ? ids : undefined);
  const { entries, spared } = garbage;
  return {
    runs: ids,
    ...sizeOf([...entries, ...(await listUnder(store, kept))]),
    spared,
    async remove() {
      await removeGarbage(store, garbage);
      if (kept.length > 0) await removeUnder(store, kept);
      await dropDownloads(settings, store);
    },
  };
}
