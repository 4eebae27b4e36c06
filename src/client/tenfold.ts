import type { Account } from '../augmenters/account.js';
import { InputError } from '../base/errors.js';
import { readSettings, type Settings } from '../base/settings.js';
import { readDataset, type Dataset } from '../data/dataset.js';
import type { Example } from '../data/example.js';
import { place } from '../data/problems.js';
import { subsetOf } from '../data/subset.js';
import { writeAugmented, type Written } from '../data/write-augmented.js';
import { parseOptions, type Command, type Options } from '../spec/options.js';
import { readProgress, type StepProgress } from '../tracking/progress.js';
import type { AugmentReport, Report, RunReport } from '../tracking/report.js';
import {
  failureMessage,
  findRun,
  listRuns,
  readOutcome,
  saveOutcome,
  saveRun,
  type RunRecord,
  type RunState,
} from '../tracking/runs.js';
import { takeStock, type CellCounts } from '../tracking/summarise.js';
import { describePlan } from './describe-plan.js';
import type { DryRun } from './dry-run.js';
import type { Observer } from './events.js';
import { execute, reportOf, soundReport } from './execute.js';
import { prepareHome } from './home.js';
import { planRun } from './plan.js';
import { servicesFor, type Services } from './services.js';

export type RunResult = { run: string } & RunReport;
export type AugmentResult = { run: string } & Omit<AugmentReport, 'rows' | 'account'> &
  Written &
  Pick<Account, 'classes'>;

export interface Status {
  run: string;
  command: Command;
  file: string;
  started: string;
  state: RunState;
  progress?: StepProgress;
  error?: string;
  report?: Report;
}

/** `results` is empty, and the other findings are absent, until a cell has been scored. */
export type Results = { run: string; state: RunState; cells?: CellCounts } & Partial<RunReport> &
  Pick<RunReport, 'results'>;

function checked(command: Command, given: unknown): Options {
  const parsed = parseOptions(command, given);
  if ('problems' in parsed) throw new InputError(parsed.problems.join('\n'));
  return parsed.options;
}

/** Starts, follows, resumes and cancels runs. The commands of the same names are thin layers over it. */
export class Tenfold {
  private readonly services: Services;

  constructor(settings: Settings = readSettings(process.env)) {
    this.services = servicesFor(settings);
  }

  run(file: string, options: Options = {}, observer: Observer = {}): Promise<RunResult> {
    return this.start('run', file, options, observer) as Promise<RunResult>;
  }

  augment(file: string, options: Options = {}, observer: Observer = {}): Promise<AugmentResult> {
    return this.start('augment', file, options, observer) as Promise<AugmentResult>;
  }

  /** What `run` would do, and how much of it is stored. It computes and stores nothing. */
  async dryRun(file: string, options: Options = {}, observer: Observer = {}): Promise<DryRun> {
    const services = { ...this.services, store: this.services.store.sandbox() };
    const note = (message: string) => observer.note?.(message);
    const { record, seconds } = await planRun('run', file, checked('run', options), { ...services, note });
    note(describePlan(record.specs, seconds));
    return (await import('./dry-run.js')).dryRun(services, record);
  }

  /** `run` is the start of an id, and defaults to the latest run. */
  async resume(run?: string, observer: Observer = {}): Promise<RunResult | AugmentResult> {
    const record = await findRun(this.services.store, run);
    const dataset = record.specs[0].command === 'augment' ? await readDataset(record.file, record.options) : undefined;
    if (dataset && dataset.hash !== record.fileHash) {
      throw new InputError(
        `${place(record.file)} has changed since run ${record.id} began. Use tenfold augment on it again.`,
      );
    }
    await prepareHome(this.services.settings);
    return this.finish({ ...record, started: new Date().toISOString() }, dataset, observer);
  }

  /** Stops a run wherever it is being worked on. Its finished steps stay. */
  async cancel(run?: string, observer: Observer = {}): Promise<Status> {
    const { settings, store } = this.services;
    const record = await findRun(store, run);
    if (!(await readOutcome(store, record.id))) {
      const { cancelWorkflow } = await import('./temporal.js');
      await cancelWorkflow({
        settings,
        store,
        record,
        note: (message) => observer.note?.(message),
        signal: observer.signal,
      });
      if (!(await readOutcome(store, record.id))) await saveOutcome(store, record.id, { state: 'cancelled' });
    }
    return this.statusOf(record);
  }

  async status(run?: string): Promise<Status> {
    return this.statusOf(await findRun(this.services.store, run));
  }

  /** Latest first. */
  async runs(): Promise<Status[]> {
    const statuses: Status[] = [];
    for (const record of await listRuns(this.services.store)) statuses.push(await this.statusOf(record));
    return statuses;
  }

  /** The results of a run, or those of its cells that have finished so far. */
  async report(run?: string): Promise<Results> {
    const record = await findRun(this.services.store, run, 'run');
    const { state, command, report: whole } = await this.statusOf(record);
    if (command === 'augment')
      throw new InputError(`Run ${record.id} only added rows. Results come from: tenfold run FILE`);
    const { report, cells } = whole
      ? { report: whole, cells: undefined }
      : await takeStock(this.services.store, record);
    return { run: record.id, state, cells, results: [], ...(report as RunReport | undefined) };
  }

  private async statusOf({ id: run, file, started, specs }: RunRecord): Promise<Status> {
    const { store } = this.services;
    const outcome = await readOutcome(store, run);
    const progress = outcome ? undefined : await readProgress(store, run);
    return {
      run,
      command: specs[0].command,
      file,
      started,
      state: outcome?.state ?? (progress?.live ? 'running' : 'interrupted'),
      progress: progress && { title: progress.title, fraction: progress.fraction },
      error: outcome?.state === 'failed' ? await failureMessage(store, outcome) : undefined,
      report: await reportOf(store, outcome),
    };
  }

  private async start(command: Command, file: string, given: unknown, observer: Observer) {
    const options = checked(command, given);
    await prepareHome(this.services.settings);
    const note = (message: string) => observer.note?.(message);
    const { record, dataset, seconds } = await planRun(command, file, options, { ...this.services, note });
    return this.finish(record, dataset, observer, describePlan(record.specs, seconds));
  }

  private async finish(record: RunRecord, dataset: Dataset | undefined, observer: Observer, plan?: string) {
    const { store } = this.services;
    let report = await soundReport(store, record.id);
    if (report) await saveRun(store, record);
    else {
      if (plan) observer.note?.(plan);
      report = await execute(this.services, record, observer);
    }
    if (report.command === 'run') return { run: record.id, ...report };

    const { rows, account, ...rest } = report;
    const [{ shots, train }] = record.specs[0].samples;
    const source = shots ? await subsetOf(dataset!, await store.getJson<Example[]>(train)) : dataset!;
    const written = await writeAugmented(source, await store.getJson<Example[]>(rows), record.options.output!);
    const drawn = shots ? ['Of your rows, the file holds only those that --shots drew, without other columns.'] : [];
    return {
      run: record.id,
      ...rest,
      ...written,
      classes: account.classes,
      notes: [...account.notes, ...drawn, ...written.notes],
    };
  }
}
