import pMap from 'p-map';
import { READS, type Store } from '../store/store.js';

export interface StepProgress {
  title: string;
  /** From 0 to 1, once the step has said. */
  fraction?: number;
}

/** A worker reports at least this often, even in a step that says nothing. */
export const REPORT_INTERVAL_MS = 1_000;
export const SILENCE_MS = 8_000;

/** Each worker has a record of the steps that it has in hand. */
export function writeProgress(store: Store, run: string, worker: string, steps: StepProgress[]): Promise<void> {
  return store.setRef(`working/${run}/${worker}`, steps);
}

/** The steps of the workers that are still reporting. */
export async function readProgress(store: Store, run: string): Promise<StepProgress[]> {
  const live = (await store.list(`working/${run}`)).filter((entry) => store.ageOf(entry) < SILENCE_MS);
  const steps = await pMap(live, async ({ key }) => (await store.getRef<StepProgress[]>(key)) ?? [], READS);
  const begun = steps.flat().filter(({ title }) => title !== STARTING.title);
  return begun.length > 0 ? begun : steps.flat();
}

/** What a command that has its own workers says until they do. */
export const STARTING: StepProgress = { title: 'starting' };

export async function clearProgress(store: Store, run: string): Promise<void> {
  for (const { key } of await store.list(`working/${run}`)) await store.delete(key);
}
