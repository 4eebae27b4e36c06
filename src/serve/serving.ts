import type { Fallback } from './fallback.js';
import type { Log, Named, ServedModel } from './served-model.js';
import type { TrafficCounts } from './traffic-counts.js';

/** What a server's routes work with. */
export interface Serving {
  served: ServedModel;
  fallback?: Fallback;
  traffic: TrafficCounts;
  /** The model for which feedback is stored, if any is. */
  kept?: Named;
  log: Log;
}
