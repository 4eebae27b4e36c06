export type Progress = (done: number, total: number) => void;

/** What a long computation is given, so that it can be watched and can go on after a crash. */
export interface Job {
  progress: Progress;
  /** The last checkpoint of this computation, if an earlier attempt saved one. */
  restore(): Promise<Uint8Array | undefined>;
  /** Offers a checkpoint. `serialise` is called only when one is due, so this may be called at every step. */
  checkpoint(serialise: () => Uint8Array | Promise<Uint8Array>): Promise<void>;
  /** Takes the loss at each step of a finished training. */
  report?(losses: readonly number[]): void;
}

/** A job that nobody watches and that saves nothing. */
export const UNTRACKED: Job = {
  progress: () => undefined,
  restore: () => Promise.resolve(undefined),
  checkpoint: () => Promise.resolve(),
};
