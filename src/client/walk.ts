// What `runWorkflow` does, in this process and with no Temporal. An error in a step ends the walk, as a crash would.
import { controlActivities, type SampleInput } from '../activities/control.js';
import { StepCache } from '../activities/step-cache.js';
import type { Services } from '../planning/services.js';
import { MissingBlobError, type Store } from '../store/store.js';
import { clearOutcome, failureMessage, saveRun, type RunRecord } from '../tracking/runs.js';
import { summarise } from '../tracking/summarise.js';
import { runCell } from '../workflows/cell.js';
import { finishedWith, handOver } from '../workflows/hand-over.js';
import { SampleSteps, type Execute } from '../workflows/sample-steps.js';

export async function walkRun(store: Store, record: RunRecord, execute: Execute): Promise<void> {
  const run = record.id;
  const control = controlActivities(store);

  /** Does some work on a sample, once more if a blob has gone, and tidies up. */
  async function onSample<Item, T>(
    input: SampleInput,
    items: Item[],
    work: (steps: SampleSteps, item: Item) => Promise<T>,
  ): Promise<T[]> {
    const steps = new SampleSteps(execute, input);
    const results: T[] = [];
    for (const item of items) {
      steps.mend(false);
      const mended = (error: unknown) => {
        if (!(error instanceof MissingBlobError)) throw error;
        steps.mend(true);
        return work(steps, item);
      };
      results.push(await work(steps, item).catch(mended));
    }
    await control.discard([...steps.spare]);
    return results;
  }

  await clearOutcome(store, run);
  await saveRun(store, record);
  for (const [data, { samples }] of record.specs.entries()) {
    for (const sample of samples.keys()) {
      const { left, ...input } = await control.loadSample(run, { data, sample });
      await onSample(input, left, async (steps, at) =>
        control.recordCell(run, { data, sample, ...at }, await runCell(steps, at)),
      );
    }
  }
  const summary = await summarise(store, run);
  if ('failure' in summary) throw new Error(await failureMessage(store, summary.failure));
  const handed = [];
  for (const [data, at] of summary.best.entries()) {
    const input = await control.loadFinal(run, data);
    const methods = [at, input?.spec.student ?? []].flat();
    const models = input && (await onSample(input, methods, (steps, each) => handOver(steps, input, each)));
    handed.push(models && { best: models[0], student: models.at(1) });
  }
  const report = await control.completeReport(summary.report, handed);
  await control.recordOutcome(run, finishedWith(report, summary.report, handed));
}

class NotStoredError extends Error {}

/** Records a run as finished if all of its steps are stored, which spares it a server and workers. Else it stores nothing. */
export async function finishFromStore(services: Services, record: RunRecord): Promise<void> {
  try {
    await services.store.ifSuccessful((store) => {
      const cache = new StepCache({ ...services, store });
      const lookUp: Execute = async (...step) => (await cache.find(...step)) ?? Promise.reject(new NotStoredError());
      return walkRun(store, record, lookUp);
    });
  } catch (error) {
    if (!(error instanceof NotStoredError || error instanceof MissingBlobError)) throw error;
  }
}
