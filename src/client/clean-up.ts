import pMap from 'p-map';
import { sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { readSettings, type Settings } from '../base/settings.js';
import { servicesFor } from '../planning/services.js';
import { READS } from '../store/store.js';
import { findGarbage, removeGarbage } from '../tracking/garbage.js';
import { isDamaged, lastBegun, listRuns, runStartingWith } from '../tracking/runs.js';
import { isActive, statusOf } from '../tracking/status.js';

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

/**
 * What would be removed. By default that is whatever no run, model or schedule refers to. Given `runs`, or an age in
 * `olderThanDays`, it is those runs and all that only they use.
 */
export async function planCleanUp(
  { runs, olderThanDays }: { runs?: string[]; olderThanDays?: number } = {},
  settings: Settings = readSettings(process.env),
): Promise<CleanUp> {
  const { store } = servicesFor(settings);
  if (runs?.includes('')) throw new InputError("A run's id cannot be empty.");
  const named = await pMap(runs ?? [], async (run) => statusOf(store, await runStartingWith(store, run)), READS);
  const active = named.find(isActive);
  if (active) throw new InputError(`Run ${active.run} is ${active.state}. First: tenfold cancel ${active.run}`);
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
    objects: entries.length,
    bytes: sum(entries.map(({ size }) => size)),
    spared,
    remove: () => removeGarbage(store, garbage),
  };
}
