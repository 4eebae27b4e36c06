// One record for each cell of a run, so that an activity which runs twice leaves one, and an unfinished run has a report.
import pMap from 'p-map';
import type { Cell, CellAddress } from '../pipelines/cells.js';
import { COMPUTED_BY } from '../pipelines/steps/index.js';
import { unlessDamaged } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { clearOutcome } from './records.js';

const nameOf = (run: string, { data, sample, augmenter, model }: CellAddress) =>
  `cells/${run}/${data}-${sample}-${augmenter}-${model}`;

export const saveCell = (store: Store, run: string, address: CellAddress, cell: Cell) =>
  store.setRef(nameOf(run, address), { ...cell, computedBy: COMPUTED_BY });
export const readCell = (store: Store, run: string, address: CellAddress) => store.getRef<Cell>(nameOf(run, address));

/** Whether the cell has a result of this release, with all that a report reads of it sound. */
export async function isFinished(store: Store, run: string, address: CellAddress): Promise<boolean> {
  const cell = await unlessDamaged(readCell(store, run, address));
  if (!cell || cell.failure || cell.computedBy !== COMPUTED_BY) return false;
  for (const id of [cell.dev, cell.test, cell.augmentation?.account]) if (id && !(await store.find(id))) return false;
  return true;
}

/** Before a run that has ended goes on. Its failed cells will be tried again, so they no longer count as failed. */
export async function reopenRun(store: Store, run: string): Promise<void> {
  if (!(await store.stat(`outcomes/${run}`))) return;
  const forgetFailure = async ({ key }: { key: string }) => {
    if ((await unlessDamaged(store.getRef<Cell>(key)))?.failure) await store.delete(key);
  };
  await pMap(await store.list(`cells/${run}`), forgetFailure, READS);
  await clearOutcome(store, run);
}

export async function hasDamagedCell(store: Store, run: string): Promise<boolean> {
  const cells = await pMap(await store.list(`cells/${run}`), ({ key }) => unlessDamaged(store.getRef(key)), READS);
  return cells.includes(undefined);
}
