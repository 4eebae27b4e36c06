import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import { place, printable } from '../base/messages.js';
import { readSettings, withTypedKeys, type Settings } from '../base/settings.js';
import type { Dataset } from '../formats/dataset.js';
import type { Command } from '../pipelines/spec.js';
import { plannerFor, type Decision } from '../registry/named-models.js';
import { hasDamagedCell } from '../runs/cells.js';
import { claimStore } from '../runs/garbage.js';
import { checkedOptions, type Options } from '../runs/options/index.js';
import { describePlan, planRun } from '../runs/planning/plan.js';
import {
  findRun,
  listRuns,
  loadRecord,
  readOutcome,
  reportOf,
  saveOutcome,
  saveRun,
  trainsModels,
  type RunRecord,
  type RunState,
} from '../runs/records.js';
import type { Report, RunReport } from '../runs/report/report.js';
import { summariseCells, type CellCounts } from '../runs/report/summarise.js';
import { assertWithinCap, capNote, capOf } from '../runs/request-cap.js';
import { servicesFor, type Services } from '../runs/services.js';
import { statusOf, type Status } from '../runs/status.js';
import { unlessDamaged } from '../store/records.js';
import { isS3 } from '../store/s3-url.js';
import { READS } from '../store/store.js';
import { reopen, reserveOutput, writeResult, type AugmentResult } from './augmented-file.js';
import type { DryRun } from './dry-run.js';
import type { Observer } from './events.js';
import { prepareHome } from './home.js';
import { repeated } from './repeated-run.js';

/** `registered` is what came of `register`, for each data set that has it. */
export type RunResult = { run: string; registered?: (Decision & { name: string })[] } & RunReport;

/** `results` is empty, and the other findings are absent, until a cell has been scored. */
export type Results = { run: string; state: RunState; cells?: CellCounts } & Partial<RunReport> &
  Pick<RunReport, 'results'>;

interface Work {
  record: RunRecord;
  /** The record as this command planned it, with its own file and output. */
  asked?: RunRecord;
  dataset?: Dataset;
  plan?: string;
  /** The options as this user gave them, without those of a grid file. */
  typed?: Options;
}

/** Starts, follows, resumes and cancels runs. The commands of the same names are thin layers over it. */
export class Tenfold {
  private readonly services: Services;

  constructor(settings: Settings = readSettings(process.env)) {
    this.services = servicesFor(settings);
  }

  /** One model, by the best recipe for the task, with its score. With no `file`, it learns from `labelNames` alone. */
  train(file: string | undefined, options: Options = {}, observer: Observer = {}): Promise<RunResult> {
    return this.planned('train', file, options, observer, (...work) => this.finish(...work)) as Promise<RunResult>;
  }

  /** Compares models and augmenters. With no `file`, the names or descriptions in `labelNames` are all that it learns from. */
  run(file: string | undefined, options: Options = {}, observer: Observer = {}): Promise<RunResult> {
    return this.planned('run', file, options, observer, (...work) => this.finish(...work)) as Promise<RunResult>;
  }

  async augment(file: string, options: Options = {}, observer: Observer = {}): Promise<AugmentResult> {
    if (isS3(file)) throw new InputError(`${place(file)}: augment writes beside its file, so copy it here first`);
    return this.planned('augment', file, options, observer, (...work) =>
      this.finish(...work),
    ) as Promise<AugmentResult>;
  }

  /** Hands a run to the standing workers, and returns at once. */
  submit(
    file: string | undefined,
    options: Options = {},
    observer: Observer = {},
    command: 'train' | 'run' = 'run',
  ): Promise<Status> {
    return this.planned(command, file, options, observer, (...work) => this.handOff(...work));
  }

  /** What a command would do, and how much of it is stored. It computes and stores nothing. */
  async dryRun(
    file: string | undefined,
    options: Options = {},
    observer: Observer = {},
    command: Command = 'run',
  ): Promise<DryRun> {
    const services = { ...this.services, store: this.services.store.sandbox() };
    const plan = await planRun(command, file, checkedOptions(command, options), plannerFor(services, observer.note));
    observer.note?.(describePlan(plan));
    const survey = await (await import('./dry-run.js')).dryRun(services, plan.record);
    return { ...survey, ...(plan.use && { use: plan.use, maxRequests: capOf(plan.record) }) };
  }

  /** `run` is the start of an id, and defaults to the caller's latest run. */
  async resume(
    run?: string,
    observer: Observer = {},
    { force }: Pick<Options, 'force'> = {},
  ): Promise<RunResult | AugmentResult> {
    const record = await this.resumed(run);
    // An earlier --force was no leave to replace what is there now.
    record.options = { ...record.options, force };
    const { settings } = this.services;
    const [{ data }] = record.specs;
    const dataset = trainsModels(record) ? undefined : await reopen(record, settings);
    // Others can write to a bucket, and the record of a grid has the file's options too.
    const typed = settings.store || data !== undefined ? undefined : record.options;
    return this.finish({ record, dataset, typed }, observer);
  }

  /** As `resume`, but on the standing workers, and without waiting. */
  async resubmit(run?: string, observer: Observer = {}): Promise<Status> {
    return this.handOff({ record: await this.resumed(run) }, observer);
  }

  /** Stops a run wherever it is being worked on. Its finished steps stay. */
  async cancel(run?: string, observer: Observer = {}): Promise<Status> {
    const { settings, store } = this.services;
    const record = await findRun(this.services, run);
    if (!(await readOutcome(store, record.id))) {
      const { withTemporal } = await import('./connection.js');
      const { endWorkflow } = await import('./run-workflow.js');
      await withTemporal(settings, observer, async ({ client }) => {
        // It comes first, since whoever follows the run reads it as soon as the workflow ends.
        if (!(await readOutcome(store, record.id))) await saveOutcome(store, record.id, { state: 'cancelled' });
        await endWorkflow(client, settings, record.id);
      });
    }
    return statusOf(store, record);
  }

  async status(run?: string): Promise<Status> {
    return statusOf(this.services.store, await findRun(this.services, run));
  }

  /** Latest first. */
  async runs(): Promise<Status[]> {
    return pMap(await listRuns(this.services.store), (record) => statusOf(this.services.store, record), READS);
  }

  /** The results of a run, or those of its cells that have finished so far. */
  async report(run?: string): Promise<Results> {
    const record = await findRun(this.services, run, trainsModels);
    const { state, report: whole } = await statusOf(this.services.store, record);
    if (!trainsModels(record))
      throw new InputError(`Run ${record.id} only added rows. Results come from: tenfold run FILE`);
    const { report, cells } = whole
      ? { report: whole, cells: undefined }
      : await summariseCells(this.services.store, record);
    return { run: record.id, state, cells, results: [], ...(report as RunReport | undefined) };
  }

  private async resumed(run?: string): Promise<RunRecord> {
    const record = await findRun(this.services, run);
    await prepareHome(this.services.settings);
    return { ...record, resumed: new Date().toISOString(), by: this.services.settings.user };
  }

  private async planned<T>(
    command: Command,
    file: string | undefined,
    given: unknown,
    observer: Observer,
    then: (work: Work, observer: Observer) => Promise<T>,
  ) {
    const options = checkedOptions(command, given);
    const { settings, store } = this.services;
    await prepareHome(settings);
    const release = await claimStore(store);
    try {
      const planner = plannerFor(this.trusting(options), observer.note);
      const planned = await planRun(command, file, options, planner);
      assertWithinCap(planned);
      const { record: fresh, dataset } = planned;
      if (!trainsModels(fresh)) await reserveOutput(fresh, dataset!, settings);
      const known = await unlessDamaged(loadRecord(store, fresh.id));
      const record = { ...(known ? repeated(known, fresh) : fresh), by: settings.user };
      const { name } = record.options;
      if (options.name && options.name !== name)
        planner.note(`This is run ${record.id} again, which keeps its name: ${printable(name!)}`);
      const started: Observer['started'] = (...news) => {
        void release().catch(() => undefined);
        observer.started?.(...news);
      };
      const plan = describePlan(planned);
      return await then({ record, asked: fresh, dataset, plan, typed: options }, { ...observer, started });
    } finally {
      await release().catch(() => undefined);
    }
  }

  private trusting(typed?: Options): Services {
    return { ...this.services, settings: withTypedKeys(this.services.settings, typed) };
  }

  /** The report of a finished run, if it and the rows or models that it gives are intact. */
  private async finished(record: RunRecord): Promise<Report | undefined> {
    const { store } = this.services;
    const outcome = await unlessDamaged(readOutcome(store, record.id));
    const report = await reportOf(store, outcome);
    if (!report || outcome?.state !== 'finished') return undefined;
    for (const id of report.command === 'augment' ? [report.rows] : (outcome.models ?? [])) {
      if (id && !(await store.find(id))) return undefined;
    }
    if (await hasDamagedCell(store, record.id)) return undefined;
    await saveRun(store, record);
    return report;
  }

  private async handOff({ record, plan }: Work, observer: Observer): Promise<Status> {
    if (!(await this.finished(record))) {
      if (plan) observer.note?.(plan);
      await (await import('./execute.js')).submit(this.services, record, observer);
    }
    return this.status(record.id);
  }

  private async finish(
    { record, asked = record, dataset, plan, typed }: Work,
    observer: Observer,
  ): Promise<RunResult | AugmentResult> {
    // A run that was started before may have a workflow, which is the one to end it.
    if (!record.resumed) await (await import('../activities/local-runner.js')).finishFromStore(this.services, record);
    let report = await this.finished(record);
    if (!report) {
      if (plan) observer.note?.(plan);
      report = await (await import('./execute.js')).execute(this.trusting(typed), record, observer);
    }
    const capped = await capNote(this.services.store, record);
    if (capped) observer.note?.(capped);
    if (report.command === 'augment') return writeResult(this.services, asked, dataset!, report);
    const registered = [];
    for (const { register, data } of record.specs) {
      if (!register) continue;
      const { NamedModels } = await import('./named-models.js');
      const decision = await new NamedModels(this.services.settings).add(register.name, record.id, {
        alias: register.alias,
        data,
      });
      registered.push({ name: register.name, ...decision });
    }
    return { run: record.id, ...report, ...(registered.length > 0 && { registered }) };
  }
}
