// The Temporal Schedules that keep the time for a project's schedules.
import { ScheduleAlreadyRunning, ScheduleNotFoundError, type Client } from '@temporalio/client';
import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { printable } from '../data/printable.js';
import { RUN_VERSION } from '../spec/step.js';
import { scopeOf, sharedQueueOf } from '../tracking/queues.js';
import type { ScheduleRecord } from '../tracking/schedules.js';
import { GRPC, grpcError } from './connection.js';

const badCron = (cron: string, why: string) =>
  new InputError(
    `--cron ${printable(cron)} ${why}. It takes minute, hour, day, month and weekday, such as "0 3 * * 1", or @daily.`,
  );

export class Timetable {
  constructor(
    private readonly client: Client,
    private readonly settings: Settings,
  ) {}

  async create({ name, cron, timezone, paused }: ScheduleRecord): Promise<void> {
    const scheduleId = this.idOf(name);
    try {
      await this.client.schedule.create({
        scheduleId,
        spec: { cronExpressions: [cron], timezone },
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

  /** Makes it again if the server has lost it, and moves it from the queue of an earlier release. */
  async ensure(record: ScheduleRecord): Promise<void> {
    const handle = this.handle(record.name);
    try {
      const { taskQueue } = (await handle.describe()).action;
      if (Number(/\d+$/.exec(taskQueue)) >= RUN_VERSION) return;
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
