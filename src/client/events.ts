import type { DownloadProgress } from '../nn/pretrained/model-cache.js';
import type { StepProgress } from '../runs/progress.js';

/** How a caller follows a command. */
export interface Observer {
  /** A remark on the data or the plan. */
  note?: (message: string) => void;
  /** The run's id, once it is recorded and can be resumed. With `standing` workers it goes on without the caller. */
  started?: (run: string, how: { standing: boolean }) => void;
  progress?: (progress: StepProgress) => void;
  /** Stops the caller's own workers, and leaves the run to be resumed. */
  signal?: AbortSignal;
}

/** Shows the downloads that are large enough to wait for. */
export function downloadProgress({ progress }: Observer): DownloadProgress {
  return (what, bytes, total) => {
    if (total > 2 ** 22)
      progress?.({ title: `downloading ${what} (${Math.round(total / 2 ** 20)} MB)`, fraction: bytes / total });
  };
}
