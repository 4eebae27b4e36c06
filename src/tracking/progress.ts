import type { Store } from '../store/store.js';

export interface StepProgress {
  title: string;
  /** From 0 to 1, once the step has said. */
  fraction?: number;
}

/** A worker reports at least this often, even in a step that says nothing. */
export const REPORT_INTERVAL_MS = 1_000;
const SILENCE_MS = 8_000;

export function writeProgress(store: Store, run: string, progress: StepProgress): Promise<void> {
  return store.setRef(`progress/${run}`, { ...progress, at: Date.now() });
}

/** The last report, and whether its worker is still reporting. */
export async function readProgress(store: Store, run: string): Promise<(StepProgress & { live: boolean }) | undefined> {
  const report = await store.getRef<StepProgress & { at: number }>(`progress/${run}`);
  return report && { title: report.title, fraction: report.fraction, live: Date.now() - report.at < SILENCE_MS };
}

export function clearProgress(store: Store, run: string): Promise<void> {
  return store.deleteRef(`progress/${run}`);
}
