import type { StepProgress } from '../tracking/progress.js';

/** How a caller follows a command. */
export interface Observer {
  /** A remark on the data or the plan. */
  note?: (message: string) => void;
  /** The run's id, once it is recorded and can be resumed. */
  started?: (run: string) => void;
  progress?: (progress: StepProgress) => void;
  /** Stops the work, and leaves the run to be resumed. */
  signal?: AbortSignal;
}
