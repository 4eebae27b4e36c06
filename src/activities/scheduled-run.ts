import { hashOf } from '../base/hash.js';
import { RUN_VERSION } from '../base/step.js';
import { plannerFor } from '../registry/named-models.js';
import { readHistory, readSchedule } from '../registry/schedules.js';
import { reopenRun } from '../runs/cells.js';
import { claimStore } from '../runs/garbage.js';
import { pipelineInputOf, planRun } from '../runs/planning/plan.js';
import { workflowIdOf } from '../runs/queues.js';
import { saveRun } from '../runs/records.js';
import type { Services } from '../runs/services.js';

/** Reads a schedule's data as it is now, and records a run on it. Null if that would repeat the last success. */
export async function planScheduledRun(services: Services, schedule: string) {
  const { store, settings } = services;
  const { command, file, options, methods, owner } = await readSchedule(store, schedule);
  const { lastSuccess } = await readHistory(store, schedule);
  const release = await claimStore(store);
  try {
    const firing = (lastSuccess?.count ?? 0) + 1;
    const { record } = await planRun(command, file, options, {
      ...plannerFor(services),
      schedule: { methods, firing },
    });
    const fingerprint = hashOf(record.specs.map(({ register, ...spec }) => spec));
    if (fingerprint === lastSuccess?.fingerprint) return null;
    const started = { ...record, owner, by: `schedule ${schedule}`, generation: RUN_VERSION };
    await reopenRun(store, record.id);
    await saveRun(store, started);
    const input = pipelineInputOf(started, settings);
    return { fingerprint, workflowId: workflowIdOf(settings, record.id), input };
  } finally {
    await release();
  }
}
