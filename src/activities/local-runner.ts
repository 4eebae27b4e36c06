// The runner that needs no Temporal. Nothing is retried: an error in a step ends the work, as a crash would.
import { PLAIN_ENGINE } from '../base/device.js';
import { engine, withProvider } from '../nn/engine.js';
import { runCommand } from '../pipelines/index.js';
import type { Execute, Runner } from '../pipelines/runner.js';
import { pipelineInputOf } from '../runs/planning/plan.js';
import type { StepProgress } from '../runs/progress.js';
import { clearOutcome, saveRun, type RunRecord } from '../runs/records.js';
import type { Services } from '../runs/services.js';
import { MissingBlobError } from '../store/store.js';
import { computeActivities } from './compute.js';
import { controlActivities } from './control.js';
import { StepCache } from './step-cache.js';

export function localRunner(services: Services, step: Execute): Runner {
  const runner: Runner = {
    step,
    records: { ...controlActivities(services.store), ...computeActivities(services) },
    child: (part, _, input) => part.run(runner, input),
    failureOf: (error) =>
      error instanceof MissingBlobError ? { type: error.name, badInput: false, message: error.message } : undefined,
  };
  return runner;
}

/** A process computes one thing at a time. */
let lastStep: Promise<unknown> = Promise.resolve();

/** Computes steps in this process, in turn with those of any other run in it. `progress` may throw, which ends the step. */
export function stepsInProcess(services: Services, progress?: (progress: StepProgress) => void) {
  let title = '';
  const cache = new StepCache(services, (done, total) => progress?.({ title, fraction: done / total }));
  const execute: Execute = (step, inputs, info) => {
    const { provider, precision } = info.engine ?? PLAIN_ENGINE;
    const result = lastStep.then(async () => {
      const stored = await cache.find(step, inputs, info);
      if (stored) return stored;
      title = info.title;
      progress?.({ title });
      Object.assign(engine, { precision, threads: services.settings.threads ?? engine.threads });
      return withProvider(step.accelerated?.(inputs) ? provider : 'cpu', () => cache.once(step, inputs, info));
    });
    lastStep = result.catch(() => undefined);
    return result;
  };
  return { execute, release: () => cache.release() };
}

/** Records a run, and takes it through its pipeline. */
export async function runLocally(services: Services, record: RunRecord, runner: Runner): Promise<void> {
  await clearOutcome(services.store, record.id);
  await saveRun(services.store, record);
  await runCommand(runner, { ...pipelineInputOf(record, services.settings), concurrency: 1 });
}

class NotStoredError extends Error {}

/** Records a run as finished if all of its steps are stored, which spares it a server and workers. Else it stores nothing. */
export async function finishFromStore(services: Services, record: RunRecord): Promise<void> {
  try {
    await services.store.ifSuccessful((store) => {
      const sandbox = { ...services, store };
      const cache = new StepCache(sandbox);
      const runner = localRunner(
        sandbox,
        async (...step) => (await cache.find(...step)) ?? Promise.reject(new NotStoredError()),
      );
      // A sandbox cannot decide a race for a name, so the caller registers afterwards.
      runner.records.register = () => Promise.resolve();
      return runLocally(sandbox, record, runner);
    });
  } catch (error) {
    if (!(error instanceof NotStoredError || error instanceof MissingBlobError)) throw error;
  }
}
