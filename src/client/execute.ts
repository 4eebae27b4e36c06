import { InputError } from '../base/errors.js';
import { distinct } from '../base/hash.js';
import { gloveVectors } from '../models/taggers/word-vectors.js';
import { membersOf, type RunSpec } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import { clearProgress, readProgress, REPORT_INTERVAL_MS, writeProgress } from '../tracking/progress.js';
import type { Report } from '../tracking/report.js';
import { clearOutcome, failureMessage, readOutcome, saveRun, type Outcome, type RunRecord } from '../tracking/runs.js';
import { downloadProgress, type Observer } from './events.js';
import type { Services } from './services.js';

export async function reportOf(store: Store, outcome?: Outcome): Promise<Report | undefined> {
  const bytes = outcome?.state === 'finished' && (await store.find(outcome.report));
  return bytes ? (JSON.parse(new TextDecoder().decode(bytes)) as Report) : undefined;
}

/** The report of a finished run, if it and the rows or models that it hands over are sound. */
export async function soundReport(store: Store, run: string): Promise<Report | undefined> {
  const outcome = await readOutcome(store, run);
  const report = await reportOf(store, outcome);
  if (!report || outcome?.state !== 'finished') return undefined;
  for (const id of report.command === 'augment' ? [report.rows] : (outcome.models ?? [])) {
    if (id && !(await store.find(id))) return undefined;
  }
  return report;
}

/** Done here, not by a worker, so that a wrong name or a missing network shows before any compute is spent. */
async function fetchModels(specs: RunSpec[], { models }: Services, observer: Observer) {
  const augmenters = specs.flatMap((spec) => spec.augmenters);
  const trained = [...specs.flatMap((spec) => spec.models), ...augmenters.flatMap(({ judge }) => judge ?? [])].flatMap(
    membersOf,
  );
  const needed = <T>(refs: (T | undefined)[]) => distinct(refs.filter((ref) => ref !== undefined));
  const [progress, { signal }] = [downloadProgress(observer), observer];
  for (const generator of needed(augmenters.map((each) => each.generator))) {
    if ('name' in generator) await models.fetch(generator, 'generator', progress, signal);
  }
  for (const encoder of needed([...trained.map((each) => each.encoder), ...augmenters.map(({ masked }) => masked)])) {
    await models.fetch(encoder, 'encoder', progress, signal);
  }
  for (const { name } of needed(trained.map(({ vectors }) => vectors))) await gloveVectors(name);
}

/** Runs what is left of a run, and returns its report. */
export async function execute(services: Services, record: RunRecord, observer: Observer): Promise<Report> {
  const [{ settings, store }, run] = [services, record.id];
  await fetchModels(record.specs, services, observer);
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
    // The workflow that this attached to may have ended just before this command cleared its outcome.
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
