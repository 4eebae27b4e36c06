import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import type { ServedModel } from './served-model.js';

/** No label holds anything that a request brought. */
export function metricsOf(served: ServedModel, queued: () => number) {
  const registry = new Registry();
  const named = (name: string, help: string) => ({ name: `tenfold_${name}`, help, registers: [registry] });
  new Gauge({
    ...named('queued_texts', 'Texts that wait for their batch.'),
    collect() {
      this.set(queued());
    },
  });
  new Gauge({
    ...named('model_stale', '1 while the alias cannot be followed.'),
    labelNames: ['model'],
    collect() {
      this.reset();
      this.set({ model: served.identity.model }, served.stale ? 1 : 0);
    },
  });
  return {
    registry,
    requests: new Histogram({
      ...named('request_seconds', 'Requests, by route and status.'),
      labelNames: ['route', 'status'],
      buckets: exponentialBuckets(0.0025, 2, 13),
    }),
    batches: new Histogram({ ...named('batch_texts', 'Texts in a batch.'), buckets: exponentialBuckets(1, 2, 9) }),
    withheld: new Counter(named('withheld_texts_total', 'Texts that got the label null.')),
  };
}
