import { isLoopback } from '../base/loopback.js';
import type { Settings } from '../base/settings.js';

/**
 * A cancellation arrives only with a heartbeat, so they are frequent on this machine. Temporal Cloud bills each one, so
 * a remote server gets as few as the 8 seconds of the activities' heartbeat timeout allow.
 */
export function heartbeatIntervalMs({ temporalAddress }: Pick<Settings, 'temporalAddress'>): number {
  return !temporalAddress || isLoopback(temporalAddress.replace(/:\d+$/, '')) ? 1_000 : 5_000;
}
