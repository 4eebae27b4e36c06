import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import { localShare } from '../registry/traffic.js';
import type { Serving } from './serving.js';

/** No label holds anything that a request brought. */
export function metricsOf({ served, traffic, fallback }: Serving, queued: () => number) {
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
  new Gauge({
    ...named('local_share', 'The share of the texts that the model answered itself, by the day in UTC.'),
    labelNames: ['day'],
    collect() {
      this.reset();
      for (const each of traffic.days) this.set({ day: each.day }, localShare(each));
    },
  });
  new Counter({
    ...named('fallback_requests_total', 'Requests that were sent to the fallback.'),
    collect() {
      this.reset();
      this.inc(fallback?.requests ?? 0);
    },
  });
  return {
    registry,
    texts: new Counter({ ...named('texts_total', 'Texts, by their answeredBy.'), labelNames: ['answered_by'] }),
    requests: new Histogram({
      ...named('request_seconds', 'Requests, by route and status.'),
      labelNames: ['route', 'status'],
      buckets: exponentialBuckets(0.0025, 2, 13),
    }),
    batches: new Histogram({ ...named('batch_texts', 'Texts in a batch.'), buckets: exponentialBuckets(1, 2, 9) }),
    withheld: new Counter(named('withheld_texts_total', 'Texts that got the label null.')),
  };
}
