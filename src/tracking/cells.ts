// One record for each cell of a run, so that an activity which runs twice leaves one, and an unfinished run has a report.
import type { Cell, CellAddress } from '../spec/cells.js';
import type { Store } from '../store/store.js';

const nameOf = (run: string, { data, sample, augmenter, model }: CellAddress) =>
  `cells/${run}/${data}-${sample}-${augmenter}-${model}`;

export const saveCell = (store: Store, run: string, address: CellAddress, cell: Cell) =>
  store.setRef(nameOf(run, address), cell);
export const readCell = (store: Store, run: string, address: CellAddress) => store.getRef<Cell>(nameOf(run, address));

/** Whether the cell has a result, with all that a report reads of it sound. */
export async function isFinished(store: Store, run: string, address: CellAddress): Promise<boolean> {
  const cell = await readCell(store, run, address);
  if (!cell || cell.failure) return false;
  for (const id of [cell.dev, cell.test, cell.augmentation?.account]) if (id && !(await store.find(id))) return false;
  return true;
}
