import { hashOf } from '../base/hash.js';
import { RUN_VERSION } from '../spec/step.js';
import { reopenRun } from '../tracking/cells.js';
import { claimStore } from '../tracking/garbage.js';
import { currentMethods } from '../tracking/migrations.js';
import { workflowIdOf } from '../tracking/queues.js';
import { saveRun } from '../tracking/runs.js';
import { readFirings, readSchedule } from '../tracking/schedules.js';
import { concurrencyOf, planRun } from './plan.js';
import type { Services } from './services.js';

/** Reads a schedule's data as it is now, and records a run on it. Null if that would repeat the last success. */
export async function planFiring(services: Services, schedule: string) {
  const { store, settings } = services;
  const { file, options, methods, owner } = await readSchedule(store, schedule);
  const { lastSuccess } = await readFirings(store, schedule);
  const release = await claimStore(store);
  try {
    const firing = (lastSuccess?.count ?? 0) + 1;
    const { record } = await planRun('run', file, options, {
      ...services,
      note: () => undefined,
      schedule: { methods: currentMethods(methods), firing },
    });
    const fingerprint = hashOf(record.specs.map(({ register, ...spec }) => spec));
    if (fingerprint === lastSuccess?.fingerprint) return null;
    const started = { ...record, owner, by: `schedule ${schedule}`, generation: RUN_VERSION };
    await reopenRun(store, record.id);
    await saveRun(store, started);
    const input = { run: record.id, concurrency: concurrencyOf(started, settings) };
    return { fingerprint, workflowId: workflowIdOf(settings, record.id), input };
  } finally {
    await release();
  }
}
