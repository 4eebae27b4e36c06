// The Temporal Schedules that keep the time for a project's schedules.
import { ScheduleAlreadyRunning, ScheduleNotFoundError, type Client } from '@temporalio/client';
import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { printable } from '../base/messages.js';
import { RUN_VERSION } from '../base/step.js';
import { scopeOf, sharedQueueOf } from '../runs/queues.js';
import type { ScheduleRecord } from '../registry/schedules.js';
import { GRPC, grpcError } from './connection.js';

const badCron = (cron: string, why: string) =>
  new InputError(
    `--cron ${printable(cron)} ${why}. It takes minute, hour, day, month and weekday, such as "0 3 * * 1", or @daily.`,
  );

/**
 * In cron, a line with both a day and a weekday fires on either, unless one of them starts with `*`. Temporal wants
 * both to match, so it gets a line for each. It also takes a zone and a second in front, and a year and a comment behind.
 */
function expressionsOf(cron: string): string[] {
  const words = cron.split('#')[0].trim().split(/\s+/);
  const zones = words[0].includes('TZ=') ? 1 : 0;
  const day = zones + (words.length - zones === 7 ? 3 : 2);
  const fields = [day, day + 2];
  if (words.length - zones < 5 || fields.some((at) => /^[*?]/.test(words[at]))) return [cron];
  return fields.map((at) => words.with(at, '*').join(' '));
}

const specOf = ({ cron, timezone }: ScheduleRecord) => ({ cronExpressions: expressionsOf(cron), timezone });

export class Cron {
  constructor(
    private readonly client: Client,
    private readonly settings: Settings,
  ) {}

  async create(record: ScheduleRecord): Promise<void> {
    const { name, cron, paused } = record;
    const scheduleId = this.idOf(name);
    try {
      await this.client.schedule.create({
        scheduleId,
        spec: specOf(record),
        action: {
          type: 'startWorkflow',
          workflowType: 'firingWorkflow',
          workflowId: scheduleId,
          taskQueue: sharedQueueOf(this.settings),
          args: [name],
        },
        // A firing that was missed while the server was off is made up for once.
        policies: { overlap: 'SKIP', catchupWindow: '7 days' },
        state: { paused },
      });
    } catch (error) {
      // The SDK reports an argument that the server refuses as a TypeError.
      const details = grpcError(error)?.code === GRPC.invalid || error instanceof TypeError;
      throw details ? badCron(cron, 'cannot be read') : error;
    }
  }

  /** Fails, and leaves nothing, unless the expression has a next time. */
  async createChecked(record: ScheduleRecord): Promise<void> {
    await this.delete(record.name);
    await this.create(record);
    if ((await this.describe(record.name)).next) return;
    await this.delete(record.name);
    throw badCron(record.cron, 'never fires');
  }

  /** Makes it again if the server has lost it, and renews the queue and the times that an earlier release gave it. */
  async ensure(record: ScheduleRecord): Promise<void> {
    const handle = this.handle(record.name);
    try {
      const { action, spec: stored } = await handle.describe();
      const spec = specOf(record);
      if (stored.calendars?.length === 1 && spec.cronExpressions.length > 1)
        await handle.update((now) => ({ ...now, spec }));
      if (Number(/\d+$/.exec(action.taskQueue)) >= RUN_VERSION) return;
      await handle.update((now) => ({ ...now, action: { ...now.action, taskQueue: sharedQueueOf(this.settings) } }));
    } catch (error) {
      if (!(error instanceof ScheduleNotFoundError)) throw error;
      await this.create(record).catch((cause) =>
        cause instanceof ScheduleAlreadyRunning ? undefined : Promise.reject(cause as Error),
      );
    }
  }

  async describe(name: string): Promise<{ next?: string; firing: boolean }> {
    try {
      const { info } = await this.handle(name).describe();
      return { next: info.nextActionTimes.at(0)?.toISOString(), firing: info.runningActions.length > 0 };
    } catch (error) {
      if (error instanceof ScheduleNotFoundError) return { firing: false };
      throw error;
    }
  }

  async delete(name: string): Promise<void> {
    try {
      await this.handle(name).delete();
    } catch (error) {
      if (!(error instanceof ScheduleNotFoundError)) throw error;
    }
  }

  handle(name: string) {
    return this.client.schedule.getHandle(this.idOf(name));
  }

  private idOf(name: string): string {
    return `${scopeOf(this.settings)}.schedule.${name}`;
  }
}
