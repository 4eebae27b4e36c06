import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import { place, printable } from '../base/messages.js';
import { isTeam, readSettings, type Settings } from '../base/settings.js';
import { flagOf } from '../models/option.js';
import { nameAndAlias } from '../pipelines/spec.js';
import { checkedName, plannerFor, readModel, standingRefusal } from '../registry/named-models.js';
import * as records from '../registry/schedules.js';
import { claimStore } from '../runs/garbage.js';
import { checkedOptions, DATA_OPTIONS, OPTIONS, withFiles, type Options } from '../runs/options/index.js';
import { refuseSeveral } from '../runs/planning/command.js';
import { absolute, planRun } from '../runs/planning/plan.js';
import { presentWorkers, unserved } from '../runs/queues.js';
import { servicesFor, type Services } from '../runs/services.js';
import { orDamage, unlessDamaged } from '../store/records.js';
import { isS3 } from '../store/s3-url.js';
import { READS } from '../store/store.js';
import type { Observer } from './events.js';
import { prepareHome } from './home.js';
import { providePretrained } from './pretrained.js';
import type { Cron } from './cron.js';

export interface ScheduleStatus extends Pick<
  records.ScheduleRecord,
  'name' | 'cron' | 'timezone' | 'paused' | 'owner' | 'file'
> {
  /** The named model and alias that it feeds. */
  register: string;
  next?: string;
  /** Whether a firing is under way. */
  firing?: boolean;
  last?: records.ScheduleHistory['last'];
  lastSuccess?: { at: string; run: string };
  /** Why the version that it trained last does not have the alias. */
  refusal?: string;
  /** Which workers it lacks. */
  waitingFor?: string;
}

export type ScheduleOptions = Options & { cron: string; timezone?: string };

function checkedZone(timezone = Intl.DateTimeFormat().resolvedOptions().timeZone): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: timezone }).resolvedOptions().timeZone;
  } catch {
    throw new InputError(`--timezone ${printable(timezone)} is not a zone such as Europe/Berlin or UTC`);
  }
}

/** Whether `train` takes the options, and they ask for no comparison. */
const isOneRecipe = (options: Options) =>
  Object.entries(options).every(([key, value]) => value === undefined || key in OPTIONS.train) &&
  !refuseSeveral('train', options);

/** Retraining at set times. */
export class Schedules {
  private readonly services: Services;

  constructor(settings: Settings = readSettings(process.env)) {
    this.services = servicesFor(settings);
  }

  /** Checks the data as a run would, and fixes the models, augmenters and pretrained commits for every firing. */
  async create(
    name: string,
    file: string,
    { cron, timezone, ...given }: ScheduleOptions,
    observer: Observer = {},
  ): Promise<ScheduleStatus> {
    const { settings, store } = this.services;
    const checked = checkedOptions('run', { register: checkedName(name, 'a schedule'), name, ...given });
    const command = isOneRecipe(checked) ? 'train' : 'run';
    for (const [what, path] of [
      ['The training file', file],
      ...DATA_OPTIONS.map((key) => [flagOf(key), checked[key as 'test']]),
    ]) {
      if (!path || isS3(path) || !isTeam(settings)) continue;
      throw new InputError(
        `${what} ${place(path)} is on this machine, where workers cannot read it. Give an s3:// address.`,
      );
    }
    const options = await withFiles(checked, absolute);
    const timing = { cron: cron.trim(), timezone: checkedZone(timezone) };
    await prepareHome(settings);
    const release = await claimStore(store);
    try {
      return await this.withCron(observer, async (scheduler) => {
        const { specs } = (await planRun(command, file, options, plannerFor(this.services, observer.note))).record;
        const [{ data, task, models, augmenters, engine }] = specs;
        if (data !== undefined)
          throw new InputError(`${place(file)}: a schedule takes a file of data and flags, not a grid`);
        const fixed = { ...options, task, device: engine!.provider, precision: engine!.precision };
        const record: records.ScheduleRecord = {
          name,
          command,
          ...timing,
          paused: true,
          owner: settings.user,
          file: absolute(file),
          options: fixed,
          methods: { models, augmenters },
        };
        if (!(await records.createSchedule(store, record)))
          throw new InputError(`There is a schedule ${name} already. Delete it first.`);
        try {
          await scheduler.createChecked(record);
          await providePretrained(this.services, specs, observer);
        } catch (error) {
          await scheduler.delete(name);
          await records.deleteSchedule(store, name);
          throw error;
        }
        return this.setPaused(scheduler, record, false);
      });
    } finally {
      await release();
    }
  }

  /** `offline` leaves out what only Temporal knows: `next` and `firing`. */
  async list({ offline = false } = {}): Promise<ScheduleStatus[]> {
    const all = await records.listSchedules(this.services.store);
    const statuses = (scheduler?: Cron) => pMap(all, (record) => this.statusOf(record, scheduler), READS);
    return offline || all.length === 0 ? statuses() : this.withCron({}, statuses);
  }

  pause(name: string): Promise<ScheduleStatus> {
    return this.change(name, (scheduler, record) => this.setPaused(scheduler, record, true));
  }

  resume(name: string): Promise<ScheduleStatus> {
    return this.change(name, (scheduler, record) => this.setPaused(scheduler, record, false));
  }

  /** Fires now, unless a firing is under way. */
  trigger(name: string): Promise<ScheduleStatus> {
    return this.change(name, async (scheduler, record) => {
      await scheduler.handle(name).trigger('SKIP');
      return this.statusOf(record, scheduler);
    });
  }

  /** Its runs and its model stay. */
  async delete(name: string): Promise<void> {
    await orDamage(records.readSchedule(this.services.store, name));
    await this.withCron({}, async (scheduler) => {
      await records.deleteSchedule(this.services.store, name);
      await scheduler.delete(name);
    });
  }

  private async withCron<T>(observer: Observer, use: (scheduler: Cron) => Promise<T>): Promise<T> {
    const { withTemporal } = await import('./connection.js');
    const { Cron: Cron } = await import('./cron.js');
    const { settings } = this.services;
    return withTemporal(settings, observer, ({ client }) => use(new Cron(client, settings)));
  }

  private async change<T>(
    name: string,
    act: (scheduler: Cron, record: records.ScheduleRecord) => Promise<T>,
  ): Promise<T> {
    const record = await records.readSchedule(this.services.store, name);
    return this.withCron({}, async (scheduler) => {
      await scheduler.ensure(record);
      return act(scheduler, record);
    });
  }

  private async setPaused(scheduler: Cron, record: records.ScheduleRecord, paused: boolean): Promise<ScheduleStatus> {
    await scheduler.handle(record.name)[paused ? 'pause' : 'unpause']();
    await records.saveSchedule(this.services.store, { ...record, paused });
    return this.statusOf({ ...record, paused }, scheduler);
  }

  /** A damaged model is reported by `models`, and must not hide the schedules. */
  private async refusalOf(register: string, run: string): Promise<string | undefined> {
    const { name, alias } = nameAndAlias(register);
    const model = await unlessDamaged(readModel(this.services.store, name));
    return model && standingRefusal(model, alias, run);
  }

  private async statusOf(
    { options, methods, command, ...record }: records.ScheduleRecord,
    scheduler?: Cron,
  ): Promise<ScheduleStatus> {
    const { store } = this.services;
    const { last, lastSuccess } = await records.readHistory(store, record.name);
    const times = await scheduler?.describe(record.name);
    return {
      ...record,
      register: options.register!,
      firing: times?.firing,
      next: record.paused ? undefined : times?.next,
      last,
      lastSuccess: lastSuccess && { at: lastSuccess.at, run: lastSuccess.run },
      refusal: lastSuccess && (await this.refusalOf(options.register!, lastSuccess.run)),
      waitingFor: unserved(await presentWorkers(store), [
        { engine: { provider: options.device!, precision: options.precision! } },
      ]),
    };
  }
}
