// What the commands that run until they are stopped share.
import { InputError } from '../base/errors.js';

/** Aborts at Ctrl-C or SIGTERM. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort());
  return stopping.signal;
}

export function wholeNumber(flag: string, given: string, least: number, most: number): number {
  if (/^\d+$/.test(given) && Number(given) >= least && Number(given) <= most) return Number(given);
  throw new InputError(`${flag} must be a whole number from ${least} to ${most}`);
}
