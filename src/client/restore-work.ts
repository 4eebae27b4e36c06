import type { Client } from '@temporalio/client';
import type { Services } from '../runs/services.js';
import { RUN_VERSION } from '../base/step.js';
import { isDamaged, listRuns, nameIn } from '../runs/records.js';
import type { ScheduleRecord } from '../registry/schedules.js';
import { startWorkflow } from './run-workflow.js';
import { Cron } from './cron.js';

/** Gives the server the schedules that it lacks. The embedded one may have a new database, so it gets the waiting runs too. */
export async function restoreWork({ store, settings }: Services, client: Client, schedules: ScheduleRecord[]) {
  const scheduler = new Cron(client, settings);
  const firing = new Set<string | undefined>();
  for (const schedule of schedules) {
    await scheduler.ensure(schedule);
    if ((await scheduler.describe(schedule.name)).firing) firing.add(`schedule ${schedule.name}`);
  }
  if (settings.temporalAddress) return;
  const runs = await listRuns(store);
  const ended = new Set((await store.list('outcomes')).map(nameIn));
  for (const run of runs) {
    // A firing starts its own run.
    if (isDamaged(run) || run.generation !== RUN_VERSION || ended.has(run.id) || firing.has(run.by)) continue;
    if (!settings.store || [run.owner, run.by].includes(settings.user))
      await startWorkflow(client, settings, run, false);
  }
}
