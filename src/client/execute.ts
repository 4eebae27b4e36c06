import { setTimeout } from 'node:timers/promises';
import pRetry from 'p-retry';
import { ExplainedError, InputError, StoreError } from '../base/errors.js';
import { isTeam } from '../base/settings.js';
import { concurrencyOf, threadsFor } from '../runs/concurrency.js';
import type { Services } from '../runs/services.js';
import { RUN_VERSION } from '../base/step.js';
import { reopenRun } from '../runs/cells.js';
import { clearProgress, readProgress, REPORT_INTERVAL_MS, STARTING, writeProgress } from '../runs/progress.js';
import { devicesFor, presentWorkers, unserved } from '../runs/queues.js';
import type { Report } from '../runs/report/report.js';
import { failureMessage, readOutcome, saveRun, type RunRecord } from '../runs/records.js';
import { withTemporal, type Link } from './connection.js';
import type { Observer } from './events.js';
import { checkOwnDevices } from './own-devices.js';
import { providePretrained } from './pretrained.js';
import { awaitWorkflow, queueOf, startWorkflow } from './run-workflow.js';

/** Records the run and starts its workflow, with workers in this process unless standing ones are to do the work. */
async function launch<T>(
  services: Services,
  given: RunRecord,
  observer: Observer,
  detached: boolean,
  then: (link: Link, record: RunRecord) => Promise<T>,
): Promise<T> {
  const { settings, store } = services;
  if ((given.generation ?? 0) > RUN_VERSION) {
    throw new InputError(`Run ${given.id} is on the workers of a later release of Tenfold. Upgrade to go on with it.`);
  }
  const isServed = async () => given.generation === RUN_VERSION && !unserved(await presentWorkers(store), given.specs);
  const standing = detached || isTeam(settings) || (await isServed());
  const record = { ...given, generation: standing ? RUN_VERSION : undefined };
  const devices = devicesFor(record.specs);
  if (!standing) await checkOwnDevices(settings, record.specs, observer);
  if (settings.store) await store.assertAtomic();
  await providePretrained(services, record.specs, observer);

  return withTemporal(settings, observer, async (link) => {
    await reopenRun(store, record.id);
    if (!standing) {
      link.finally(() => clearProgress(store, record.id));
      await writeProgress(store, record.id, 'command', [STARTING]);
    }
    await saveRun(store, record);
    await startWorkflow(link.client, settings, record);
    observer.started?.(record.id, { standing });
    if (standing) return then(link, record);
    const { runWorkers } = await import('./own-workers.js');
    const slots = concurrencyOf(record, settings);
    const own = { ...services, settings: { ...settings, threads: settings.threads ?? threadsFor(slots) } };
    const { failure } = await runWorkers(own, link, { queue: queueOf(settings, record), devices, slots });
    return Promise.race([then(link, record), failure]);
  });
}

/** Hands a run to the standing workers. */
export function submit(services: Services, record: RunRecord, observer: Observer): Promise<void> {
  return launch(services, record, observer, true, () => Promise.resolve());
}

/** Tells the observer of the run's progress, and of workers that it lacks, until the link closes. */
function watch(
  { store, settings }: Services,
  { id, specs, generation }: RunRecord,
  observer: Observer,
  link: Link,
): void {
  let watching = true;
  let told: string | undefined;
  const look = async () => {
    const [step] = await readProgress(store, id);
    const lack = generation ? unserved(await presentWorkers(store), specs, generation, id) : undefined;
    if (!watching) return;
    if (step) observer.progress?.(step);
    if (lack && lack !== told) observer.note?.(lack);
    told = lack;
  };
  link.finally(() => Promise.resolve((watching = false)));
  void (async () => {
    while (watching) {
      await look().catch(() => undefined);
      await setTimeout(settings.store ? REPORT_INTERVAL_MS : REPORT_INTERVAL_MS / 4, undefined, { ref: false });
    }
  })();
}

/** A bucket that is restarting is waited for, as the work itself has not failed. */
const patiently = <T>(read: () => Promise<T>) =>
  pRetry(read, { retries: 30, factor: 1, shouldRetry: ({ error }) => error instanceof StoreError });

/** Runs what is left of a run, and returns its report. */
export async function execute(services: Services, given: RunRecord, observer: Observer): Promise<Report> {
  const { settings, store } = services;
  const run = given.id;
  const outcome = await launch(services, given, observer, false, async (link, record) => {
    watch(services, record, observer, link);
    // A workflow ends with no outcome if it was replaced, or if it ended just before this command cleared that.
    for (let tries = 0; tries < 3; tries++) {
      await awaitWorkflow(link.client, settings, run, observer.note);
      const found = await patiently(() => readOutcome(store, run));
      if (found) return found;
      await startWorkflow(link.client, settings, record, false);
    }
    throw new Error(`The workflow of run ${run} ended with no result. To try again: tenfold resume ${run}`);
  });
  if (outcome.state === 'finished') return patiently(() => store.getJson<Report>(outcome.report));
  if (outcome.state === 'cancelled')
    throw new ExplainedError(`Run ${run} was cancelled. To go on: tenfold resume ${run}`);
  const message = await failureMessage(store, outcome);
  throw outcome.badInput
    ? new InputError(message)
    : new ExplainedError(`${message}\nFinished steps are kept. To go on: tenfold resume ${run}`);
}
