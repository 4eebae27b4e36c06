import type { Store } from '../store/store.js';
import { saveOutcome, type Outcome } from '../tracking/runs.js';

/** The activities that only keep records. They run beside the workflows, so a busy compute worker cannot delay them. */
export function controlActivities(store: Store) {
  return {
    recordOutcome: (run: string, outcome: Outcome) => saveOutcome(store, run, outcome),
  };
}

export type ControlActivities = ReturnType<typeof controlActivities>;
