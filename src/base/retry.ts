import { setTimeout } from 'node:timers/promises';
import pRetry from 'p-retry';

const LONGEST_PAUSE_MS = 60_000;
/** After a 429 that names no time. */
const RATE_LIMIT_PAUSE_MS = 10_000;

export interface Patience {
  tries: number;
  /** It doubles at each try, unless the server names a time. */
  firstPauseMs: number;
}

/** A failure of a request that another try may not have. */
export class TransientError extends Error {
  constructor(
    message: string,
    readonly pauseMs = 0,
  ) {
    super(message);
  }
}

/** From Azure's `Retry-After-Ms`, from `Retry-After` in seconds or as a date, or else from the `RateLimit` that Hugging Face sends. */
function askedPauseMs(status: number, headers: Pick<Headers, 'get'>): number {
  const exact = Number(headers.get('retry-after-ms'));
  if (exact > 0) return exact;
  const reset = status === 429 ? /\bt=(\d+)/.exec(headers.get('ratelimit') ?? '')?.[1] : undefined;
  const after = headers.get('retry-after') ?? reset ?? '';
  const pauseMs = Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() : 1000 * Number(after);
  return pauseMs > 0 ? pauseMs : 0;
}

/** The error for a status that asks for another try. */
export function transientStatus({ status, headers }: { status: number; headers: Pick<Headers, 'get'> }) {
  if (status !== 408 && status !== 429 && status < 500) return undefined;
  const pauseMs = askedPauseMs(status, headers) || (status === 429 ? RATE_LIMIT_PAUSE_MS : 0);
  return new TransientError(`it answered with status ${status}`, pauseMs);
}

/** Tries again after each `TransientError`, and throws the last. */
export function retryRequest<T>(request: () => Promise<T>, patience: Patience, signal?: AbortSignal): Promise<T> {
  return pRetry(request, {
    retries: patience.tries - 1,
    // p-retry cannot take a pause from an error, so the waiting is done here.
    minTimeout: 0,
    signal,
    async shouldRetry({ error, retriesConsumed }) {
      if (!(error instanceof TransientError)) return false;
      const pauseMs = error.pauseMs || patience.firstPauseMs * 2 ** retriesConsumed;
      return setTimeout(Math.min(pauseMs, LONGEST_PAUSE_MS), true, { signal });
    },
  });
}
