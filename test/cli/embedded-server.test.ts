import { rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import type { Server } from '../../src/client/server/embedded-server.js';
import { Cron } from '../../src/client/cron.js';
import type { ScheduleStatus, Status } from '../../src/api/index.js';
import { computeQueueOf } from '../../src/pipelines/queues.js';
import { readSettings } from '../../src/base/settings.js';
import { sharedQueueOf, workflowIdOf } from '../../src/runs/queues.js';
import { readSchedule } from '../../src/registry/schedules.js';
import { until } from '../support/cli.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const project = new Project(scratch());
const SVM = ['train.csv', '--test', 'test.csv', '--model', 'svm', '--augmenter', 'none'];
const namespace = 'default';
const settings = () => readSettings({ ...project.env, TENFOLD_HOME: project.at('.tenfold') });
const taskQueue = sharedQueueOf(settings());
let run: string;
let server: Server;
let connection: Connection;
/** It has the port, but not the key. */
let outsider: Client;
let worker: ReturnType<Project['start']>;

beforeAll(async () => {
  await project.withTemporal();
  await project.json('schedule', 'create', 'nightly', ...SVM, '--cron', '0 3 29 2 1', '--timezone', 'UTC');
  ({ run } = await project.json<Status>('run', ...SVM, '--detach'));
  // A home of an earlier release has a database and no key.
  rmSync(project.at('.tenfold/server/key'), { force: true });
  // The built one, since it starts a built process.
  const { holdEmbeddedServer } = (await import(
    resolve('dist/client/server/embedded-server.js')
  )) as typeof import('../../src/client/server/embedded-server.js');
  server = await holdEmbeddedServer(settings(), {});
  connection = await Connection.connect({ address: server.address });
  outsider = new Client({ connection });
  worker = project.start('worker');
});

afterAll(async () => {
  worker.child.kill('SIGTERM');
  await worker.ended;
  await connection.close();
  await server.release();
});

const eventsOf = async (workflowId: string) => (await outsider.workflow.getHandle(workflowId).fetchHistory()).events!;

test('the waiting run and the schedule of a home without a key go on, firing after firing', async () => {
  await until(async () => (await project.runner.status(run)).state === 'finished', worker.ended);
  const rows = project.read('train.csv');
  for (const outcome of ['failed', 'trained', 'unchanged']) {
    project.write({ 'train.csv': outcome === 'failed' ? '' : rows });
    await until(async () => !(await project.json<ScheduleStatus[]>('schedule', 'list'))[0].firing, worker.ended);
    await project.json('schedule', 'trigger', 'nightly');
    await until(() => project.refs<ScheduleStatus>('firings')[0]?.last?.outcome === outcome, worker.ended);
  }
  expect(statSync(project.at('.tenfold/server/key')).mode & 0o777).toBe(0o600);
});

test('a worker starts no workflow for a caller without the key', async () => {
  for (const args of [['nightly'], []]) {
    const workflowId = `outsider-${args.length}`;
    await outsider.workflow.start('firingWorkflow', { workflowId, taskQueue, args });
    const isAnswered = async () =>
      (await eventsOf(workflowId)).some(
        (event) => event.workflowTaskFailedEventAttributes ?? event.workflowTaskCompletedEventAttributes,
      );
    await until(isAnswered, worker.ended);
    expect((await eventsOf(workflowId)).filter((event) => event.activityTaskScheduledEventAttributes)).toEqual([]);
  }
});

test('nor an activity, whether its input is plain, absent, or sealed for another', async () => {
  const workflowId = workflowIdOf(settings(), run);
  await until(async () => (await outsider.workflow.getHandle(workflowId).describe()).closeTime, worker.ended);
  const sealed = (await eventsOf(workflowId)).find(
    (event) => event.activityTaskScheduledEventAttributes,
  )!.activityTaskScheduledEventAttributes!;
  const blob = await project.store.putJson('rows');
  const plain: Payload = { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from(`["${blob}"]`) };
  const orders = [
    { activityId: 'plain', activityType: { name: 'discard' }, input: { payloads: [plain] } },
    {
      activityId: 'absent',
      activityType: { name: 'summarise' },
      taskQueue: { name: computeQueueOf(taskQueue, 'cpu') },
    },
    { activityId: 'moved', activityType: sealed.activityType, input: sealed.input, header: sealed.header },
    { activityId: sealed.activityId, activityType: { name: 'discard' }, input: sealed.input, header: sealed.header },
  ];
  await outsider.workflow.start('any', { workflowId, taskQueue: 'own' });
  const service = connection.workflowService;
  const { taskToken } = await connection.withDeadline(Date.now() + 60_000, () =>
    service.pollWorkflowTaskQueue({ namespace, taskQueue: { name: 'own' } }),
  );
  const once = { taskQueue: { name: taskQueue }, retryPolicy: { maximumAttempts: 1 } };
  const commands = orders.map((order) => ({
    commandType: 1,
    scheduleActivityTaskCommandAttributes: {
      ...once,
      startToCloseTimeout: { nanos: 0, seconds: 600 as never },
      ...order,
    },
  }));
  await service.respondWorkflowTaskCompleted({ namespace, taskToken, commands });
  const ends = async () =>
    (await eventsOf(workflowId)).flatMap(
      (event) =>
        event.activityTaskFailedEventAttributes?.failure?.message ??
        (event.activityTaskCompletedEventAttributes ? 'done' : []),
    );
  await until(async () => (await ends()).length === orders.length, worker.ended);
  expect(await ends()).toEqual(orders.map(() => expect.stringMatching(/not sealed|No workflow of this home/)));
  expect(await project.store.getJson(blob)).toBe('rows');
});

test('a cron line with a day and a weekday fires on either, also one that an earlier release gave the server', async () => {
  const timetable = new Cron(outsider, settings());
  const record = { ...(await readSchedule(project.store, 'nightly')), name: 'days', paused: true };
  const daysOf = async () => {
    const { nextActionTimes } = (await timetable.handle('days').describe()).info;
    const kindOf = (time: Date) =>
      time.getUTCDay() === 5 ? 'Friday' : [13, 14].includes(time.getUTCDate()) ? 'date' : 'other';
    return new Set(nextActionTimes.map(kindOf));
  };
  const either = new Set(['Friday', 'date']);
  for (const cron of ['0 3 13,14 * FRI', '0 0 3 13,14 * 5 * # pay day']) {
    await timetable.createChecked({ ...record, cron });
    expect(await daysOf()).toEqual(either);
  }
  await timetable.createChecked({ ...record, cron: '0 3 */2 * 5' });
  expect(await daysOf()).toEqual(new Set(['Friday']));

  const cron = '0 3 13,14 * 5';
  await timetable.handle('days').update((now) => ({ ...now, spec: { cronExpressions: [cron] } }));
  await timetable.ensure({ ...record, cron });
  expect(await daysOf()).toEqual(either);
});
