// The names that a project has in Temporal, and the standing workers that serve its queues.
import { hostname } from 'node:os';
import pMap from 'p-map';
import { hashOf } from '../base/hash.js';
import { DEFAULT_PROJECT, type Settings } from '../base/settings.js';
import type { Device } from '../base/device.js';
import type { RunSpec } from '../pipelines/spec.js';
import { RUN_VERSION } from '../base/step.js';
import { READS, type Store } from '../store/store.js';

export const PRESENCE_INTERVAL_MS = 5_000;
const ABSENT_AFTER_MS = 20_000;

/** Only workers of the same store can serve a run, so on a shared server the store is part of every name. */
export function scopeOf({ project = DEFAULT_PROJECT, store, home, temporalAddress }: Settings): string {
  const place = store ? store.replace(/\/+$/, '') : temporalAddress && [hostname(), home];
  return `tenfold.${project}${place ? `.${hashOf(place).slice(0, 8)}` : ''}`;
}

export const workflowIdOf = (settings: Settings, run: string) => `${scopeOf(settings)}.${run}`;
export const sharedQueueOf = (settings: Settings) => `${scopeOf(settings)}.v${RUN_VERSION}`;
/** A command with workers of its own has queues of its own, so that nothing resumes unasked. */
export const ownQueueOf = (settings: Settings, run: string) => `${sharedQueueOf(settings)}.${run}`;

export interface Presence {
  /** The `RUN_VERSION` that it serves. */
  generation: number;
  device: Device;
}

export const announceWorker = (store: Store, id: string, presence: Presence) => store.setRef(`workers/${id}`, presence);
export const withdrawWorker = (store: Store, id: string) => store.delete(`workers/${id}`);

export async function presentWorkers(store: Store): Promise<Presence[]> {
  const recent = (await store.list('workers')).filter((entry) => store.ageOf(entry) < ABSENT_AFTER_MS);
  return (await pMap(recent, ({ key }) => store.getRef<Presence>(key), READS)).filter((each) => each !== undefined);
}

/** The workflows always need the CPU. */
export const devicesFor = (specs: Pick<RunSpec, 'engine'>[]) => [
  ...new Set<Device>(['cpu', ...specs.flatMap(({ engine }) => engine?.provider ?? [])]),
];

/** What to tell the user if no worker polls a queue that the specs need. */
export function unserved(
  workers: Presence[],
  specs: Pick<RunSpec, 'engine'>[],
  generation = RUN_VERSION,
  run = 'RUN',
): string | undefined {
  const lines = devicesFor(specs).flatMap((device) => {
    const able = workers.filter((worker) => worker.device === device);
    if (able.some((worker) => worker.generation === generation)) return [];
    const queue = `No worker polls the ${device === 'cpu' ? 'CPU' : 'GPU'} queue`;
    if (able.length === 0)
      return `${queue}. Start one with: tenfold worker${device === 'cpu' ? '' : ` --device ${device}`}`;
    return able.some((worker) => worker.generation > generation)
      ? `${queue} of this run's release. With the workers' release, move it over: tenfold resume --detach ${run}`
      : `${queue} of this release. Upgrade the workers.`;
  });
  return lines.join('\n') || undefined;
}
