import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { gloveVectors } from '../models/taggers/word-vectors.js';
import type { ModelCache } from '../nn/pretrained/model-cache.js';
import type { RunSpec } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import { clearProgress, readProgress, REPORT_INTERVAL_MS, writeProgress } from '../tracking/progress.js';
import type { Report } from '../tracking/report.js';
import { clearOutcome, failureMessage, readOutcome, saveRun, type RunRecord } from '../tracking/runs.js';
import type { Observer } from './events.js';

export interface Services {
  settings: Settings;
  store: Store;
  models: ModelCache;
}

/** The report of a finished run, if it and the rows that it names are sound. */
export async function storedReport(store: Store, run: string): Promise<Report | undefined> {
  const outcome = await readOutcome(store, run);
  if (outcome?.state !== 'finished' || !(await store.find(outcome.report))) return undefined;
  const report = await store.getJson<Report>(outcome.report);
  return report.command === 'run' || (await store.find(report.rows)) ? report : undefined;
}

/** Done here, not by a worker, so that a wrong name or a missing network shows before any compute is spent. */
async function fetchModels({ models: specs, lambada }: RunSpec, models: ModelCache, { progress, signal }: Observer) {
  const report = (what: string, bytes: number, total: number) => {
    if (total > 2 ** 22)
      progress?.({ title: `downloading ${what} (${Math.round(total / 2 ** 20)} MB)`, fraction: bytes / total });
  };
  if (lambada) await models.fetch(lambada.generator, 'generator', report, signal);
  for (const encoder of [lambada?.judge, ...specs.map((spec) => spec.encoder)]) {
    if (encoder) await models.fetch(encoder, 'encoder', report, signal);
  }
  for (const { vectors } of specs) if (vectors) await gloveVectors(vectors.name);
}

/** Runs what is left of a run, and returns its report. */
export async function execute(
  { settings, store, models }: Services,
  record: RunRecord,
  observer: Observer,
): Promise<Report> {
  const run = record.id;
  await fetchModels(record.spec, models, observer);
  await clearOutcome(store, run);
  await writeProgress(store, run, { title: 'starting' });
  await saveRun(store, record);
  observer.started?.(run);

  const show = async () => {
    const progress = await readProgress(store, run);
    if (progress) observer.progress?.({ title: progress.title, fraction: progress.fraction });
  };
  const timer = setInterval(() => void show().catch(() => undefined), REPORT_INTERVAL_MS / 4);
  try {
    const { driveWorkflow } = await import('./temporal.js');
    const attachment = { settings, store, record, note: observer.note ?? (() => undefined), signal: observer.signal };
    await driveWorkflow(attachment);
    // The workflow that this attached to may be from another release, or another command may have cleared its outcome.
    if (!(await readOutcome(store, run))) await driveWorkflow(attachment);
  } finally {
    clearInterval(timer);
    await clearProgress(store, run);
  }

  const outcome = await readOutcome(store, run);
  if (!outcome) throw new Error(`The workflow of run ${run} ended with no result. To try again: tenfold resume ${run}`);
  if (outcome.state === 'finished') return store.getJson<Report>(outcome.report);
  if (outcome.state === 'cancelled') throw new Error(`Run ${run} was cancelled. To go on: tenfold resume ${run}`);
  const message = await failureMessage(store, outcome);
  throw outcome.badInput
    ? new InputError(message)
    : new Error(`${message}\nFinished steps are kept. To go on: tenfold resume ${run}`);
}
