import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import { isTeam, readSettings, type Settings } from '../base/settings.js';
import { printable } from '../data/printable.js';
import { place } from '../data/problems.js';
import { checkedOptions, DATA_OPTIONS, withFiles, type Options } from '../options/index.js';
import { absolute, planRun } from '../planning/plan.js';
import { servicesFor, type Services } from '../planning/services.js';
import { flagOf } from '../spec/option.js';
import { orDamage } from '../store/records.js';
import { isS3 } from '../store/s3-url.js';
import { READS } from '../store/store.js';
import { claimStore } from '../tracking/garbage.js';
import { checkedName } from '../tracking/named-models.js';
import { presentWorkers, unserved } from '../tracking/queues.js';
import * as records from '../tracking/schedules.js';
import type { Observer } from './events.js';
import { prepareHome } from './home.js';
import { providePretrained } from './pretrained.js';
import type { Timetable } from './timetable.js';

export interface ScheduleStatus extends Pick<
  records.ScheduleRecord,
  'name' | 'cron' | 'timezone' | 'paused' | 'owner' | 'file'
> {
  /** The named model and alias that it feeds. */
  register: string;
  next?: string;
  /** Whether a firing is under way. */
  firing?: boolean;
  last?: records.Firings['last'];
  lastSuccess?: { at: string; run: string };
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
      return await this.withTimetable(observer, async (timetable) => {
        const note = (message: string) => observer.note?.(message);
        const { specs } = (await planRun('run', file, options, { ...this.services, note })).record;
        const [{ data, task, models, augmenters, engine }] = specs;
        if (data !== undefined)
          throw new InputError(`${place(file)}: a schedule takes a file of data and flags, not a grid`);
        const fixed = { ...options, task, device: engine!.provider, precision: engine!.precision };
        const record = {
          name,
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
          await timetable.createChecked(record);
          await providePretrained(this.services, specs, observer);
        } catch (error) {
          await timetable.delete(name);
          await records.deleteSchedule(store, name);
          throw error;
        }
        return this.setPaused(timetable, record, false);
      });
    } finally {
      await release();
    }
  }

  /** `offline` leaves out what only Temporal knows: `next` and `firing`. */
  async list({ offline = false } = {}): Promise<ScheduleStatus[]> {
    const all = await records.listSchedules(this.services.store);
    const statuses = (timetable?: Timetable) => pMap(all, (record) => this.statusOf(record, timetable), READS);
    return offline || all.length === 0 ? statuses() : this.withTimetable({}, statuses);
  }

  pause(name: string): Promise<ScheduleStatus> {
    return this.change(name, (timetable, record) => this.setPaused(timetable, record, true));
  }

  resume(name: string): Promise<ScheduleStatus> {
    return this.change(name, (timetable, record) => this.setPaused(timetable, record, false));
  }

  /** Fires now, unless a firing is under way. */
  trigger(name: string): Promise<ScheduleStatus> {
    return this.change(name, async (timetable, record) => {
      await timetable.handle(name).trigger('SKIP');
      return this.statusOf(record, timetable);
    });
  }

  /** Its runs and its model stay. */
  async delete(name: string): Promise<void> {
    await orDamage(records.readSchedule(this.services.store, name));
    await this.withTimetable({}, async (timetable) => {
      await records.deleteSchedule(this.services.store, name);
      await timetable.delete(name);
    });
  }

  private async withTimetable<T>(observer: Observer, use: (timetable: Timetable) => Promise<T>): Promise<T> {
    const { withTemporal } = await import('./connection.js');
    const { Timetable } = await import('./timetable.js');
    const { settings } = this.services;
    return withTemporal(settings, observer, ({ client }) => use(new Timetable(client, settings)));
  }

  private async change<T>(
    name: string,
    act: (timetable: Timetable, record: records.ScheduleRecord) => Promise<T>,
  ): Promise<T> {
    const record = await records.readSchedule(this.services.store, name);
    return this.withTimetable({}, async (timetable) => {
      await timetable.ensure(record);
      return act(timetable, record);
    });
  }

  private async setPaused(
    timetable: Timetable,
    record: records.ScheduleRecord,
    paused: boolean,
  ): Promise<ScheduleStatus> {
    await timetable.handle(record.name)[paused ? 'pause' : 'unpause']();
    await records.saveSchedule(this.services.store, { ...record, paused });
    return this.statusOf({ ...record, paused }, timetable);
  }

  private async statusOf(
    { options, methods, ...record }: records.ScheduleRecord,
    timetable?: Timetable,
  ): Promise<ScheduleStatus> {
    const { store } = this.services;
    const { last, lastSuccess } = await records.readFirings(store, record.name);
    const times = await timetable?.describe(record.name);
    return {
      ...record,
      register: options.register!,
      firing: times?.firing,
      next: record.paused ? undefined : times?.next,
      last,
      lastSuccess: lastSuccess && { at: lastSuccess.at, run: lastSuccess.run },
      waitingFor: unserved(await presentWorkers(store), [
        { engine: { provider: options.device!, precision: options.precision! } },
      ]),
    };
  }
}
