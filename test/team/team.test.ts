import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, type AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { createServer } from 'node:tls';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { freePort } from '../../src/client/server/dev-server.js';
import {
  NamedModels,
  planCleanUp,
  Schedules,
  Tenfold,
  type ClassPrediction,
  type RunResult,
  type Status,
} from '../../src/api/index.js';
import { RUN_VERSION } from '../../src/base/step.js';
import { Folder, until } from '../support/cli.js';
import { mockEndpoint } from '../support/endpoint.js';
import { gridFiles } from '../support/faults.js';
import { mockProxy } from '../support/network.js';
import { scratchFolders } from '../support/scratch.js';
import { Team } from '../support/team.js';

const ROWS = resolve('examples/requests.csv');
const TEST = resolve('examples/requests-test.csv');
const SVM = ['--model', 'svm', '--augmenter', 'none'];
let team: Team;
beforeAll(async () => void (team = await Team.start(scratch(), { own: false })));
afterEach(() => team.stopWorkers());
afterAll(() => team.stop());
// Hooks run in this order, so the servers stop before their folder is deleted.
const scratch = scratchFolders();

/** The built command of a release whose workers cannot share a run with this one's. */
function nextRelease(): string {
  const folder = scratch();
  for (const part of ['dist', 'package.json']) cpSync(part, join(folder, part), { recursive: true });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const steps = join(folder, 'dist/base/step.js');
  writeFileSync(
    steps,
    readFileSync(steps, 'utf8').replace(`RUN_VERSION = ${RUN_VERSION}`, `RUN_VERSION = ${RUN_VERSION + 1}`),
  );
  return join(folder, 'dist/cli/main.js');
}

test('a detached run waits for a worker, and outlasts a cancel, a restart and an upgrade from other machines', async () => {
  const project = { TENFOLD_PROJECT: 'kitchen' };
  const store = team.store('kitchen');
  const starter = team.member({ ...project, TENFOLD_USER: 'starter' }).write(gridFiles(1));
  const flags = [
    '--dev',
    'dev.conll',
    '--test',
    'test.conll',
    '--model',
    'bilstm-crf',
    '--vectors',
    'vectors.txt',
    '--augmenter',
    'none',
    '--seeds',
    '2',
  ];
  const { run, ...detached } = await starter.json<Status>(
    'run',
    'train.conll',
    ...flags,
    '--detach',
    '--name',
    'First try',
    '--tag',
    'a,b',
    ...['--register', 'cook'],
  );
  expect(detached).toMatchObject({ state: 'waiting', owner: 'starter', name: 'First try', tags: ['a', 'b'] });
  expect(detached.waitingFor).toContain('No worker polls the CPU queue');
  const mate = new Tenfold({ ...team.settings('kitchen'), user: 'mate' });
  await expect(mate.cancel()).rejects.toThrow('no runs of yours');
  expect(await new Tenfold(team.settings('other')).runs()).toEqual([]);
  expect(await mate.cancel(run)).toMatchObject({ state: 'cancelled' });
  expect(await mate.resubmit(run)).toMatchObject({ state: 'waiting', owner: 'starter' });

  const port = await freePort();
  const old = await team.worker(project, ['--metrics', String(port)]);
  const checkpoint = async () => {
    const [entry] = await store.list('checkpoints');
    return entry && store.getRef(entry.key);
  };
  await until(checkpoint, old.ended);
  await (await planCleanUp({}, team.settings('kitchen'))).remove();
  const first = await checkpoint();
  expect((await old.stop()).code).toBe(0);
  expect([first, undefined]).not.toContain(await checkpoint());

  const main = nextRelease();
  await team.worker(project, ['--metrics', String(port)], main);
  const upgraded = team.member(project, main);
  expect((await upgraded.json<Status>('status', run)).waitingFor).toContain(`tenfold resume --detach ${run}`);
  await upgraded.json('resume', run, '--detach');
  await expect(mate.resubmit(run)).rejects.toThrow('later release');
  expect((await upgraded.json<RunResult>('resume', run)).results).toMatchObject([{ seeds: 2 }]);
  expect(await store.list('checkpoints')).toEqual([]);
  expect(await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).toMatch(
    /temporal_activity_execution_latency.*train/,
  );

  // The named model outlasts its run, with the vectors that only the starter had.
  rmSync(starter.path, { recursive: true });
  await (await planCleanUp({ runs: [run] }, team.settings('kitchen'))).remove();
  expect(await mate.runs()).toEqual([]);
  expect(
    await team.member({ ...project, TENFOLD_CACHE: scratch() }).json('predict', 'cook@production', 'Add flour.'),
  ).toHaveLength(1);
});

test('a schedule fires, skips unchanged data, and promotes only what is no worse', async () => {
  const settings = team.settings('desk');
  const person = team.member({ TENFOLD_PROJECT: 'desk' });
  const [header, ...lines] = readFileSync(ROWS, 'utf8').trim().split('\n');
  const publish = (rows: string[]) => team.put('data/rows.csv', [header, ...rows].join('\n'));
  const url = await publish(lines.filter((_, i) => i % 4 === 0));
  const held = ['--test', await team.put('data/test.csv', readFileSync(TEST, 'utf8'))];
  await person.json('schedule', 'create', 'desk', url, ...held, ...SVM, '--cron', '@every 1s');
  const worker = await team.worker({ TENFOLD_PROJECT: 'desk' });
  const schedules = new Schedules(settings);
  const models = new NamedModels(settings);
  const firing = (outcome: string, versions: number) =>
    until(async () => {
      const [{ last }] = await schedules.list({ offline: true });
      return last?.outcome === outcome && (await models.list())[0]?.versions.length === versions;
    }, worker.ended);

  await firing('unchanged', 1);
  await publish(lines);
  await firing('unchanged', 2);
  await publish(lines.filter((_, i) => i % 6 === 0));
  await firing('unchanged', 3);
  await publish(['"an open quote,wombat']);
  await firing('failed', 3);
  await schedules.pause('desk');
  const { stdout } = await person.run('schedule', 'list');
  expect(stdout).toMatch(/paused|running now/);
  expect(stdout).toMatch(/failed .* run [\da-f]{12}[^]*s3:\/\/tenfold\/data\/rows.csv/);
  expect(await models.show('desk')).toMatchObject({
    aliases: { production: 2 },
    decisions: [
      { reason: 'first' },
      { reason: 'no worse', contest: { rows: 200 } },
      { reason: 'worse', promoted: false },
    ],
  });
  expect(await person.json<ClassPrediction[]>('predict', 'desk@production', 'where is my parcel')).toMatchObject([
    { label: 'track_parcel' },
  ]);

  expect((await schedules.list())[0].refusal).toMatch(/^desk@production stays version 2, as version 3 is worse/);

  await publish(lines);
  await until(async () => !(await schedules.list())[0].firing, worker.ended);
  await schedules.trigger('desk');
  await firing('trained', 4);
  expect((await schedules.list())[0].refusal).toBeUndefined();
  await schedules.delete('desk');
  expect(await schedules.list()).toEqual([]);
});

test('a damaged artifact is made again, a GPU run waits for a GPU, and a failure keeps its text out of Temporal', async () => {
  const person = team.member().write(gridFiles(1));
  const store = team.store();
  const worker = await team.worker();
  const args = ['run', 'train.csv', '--test', 'test.csv', ...SVM];
  const before = await person.json<RunResult>(...args);
  const { report } = (await store.getRef<{ report: string }>(`outcomes/${before.run}`))!;
  const { test: predictions } = (await store.getRef<{ test: string }>(`cells/${before.run}/0-0-0-0`))!;
  for (const id of [report, predictions]) await team.put(`store/blobs/${id.slice(0, 2)}/${id}`, '["wrong","wrong"]');
  expect(await person.json(...args)).toEqual(before);

  const onGpu = person.start(
    'run',
    'train.csv',
    '--test',
    'test.csv',
    '--model',
    'prototype',
    '--augmenter',
    'none',
    '--device',
    'cuda',
  );
  let said = '';
  onGpu.child.stderr.on('data', (text: string) => (said += text));
  await until(() => said.includes('No worker polls the GPU queue'), onGpu.ended);
  process.kill(-onGpu.pid, 'SIGINT');
  expect((await onGpu.ended).stderr).toContain('The run goes on');

  const endpoint = await mockEndpoint((response) =>
    response.writeHead(400).end('{"error":{"message":"no wombat here"}}'),
  );
  const failed = await person.run('augment', 'train.csv', '--augmenter', 'lambada-paper', '--generator', endpoint.url);
  endpoint.close();
  expect(failed.stderr).toContain('no wombat here');
  const { stdout } = await worker.stop();
  expect((new Folder(team.stack.folder).dump('temporal') + stdout).includes('wombat')).toBe(false);
  // The test rows and three folds, and then only what was damaged.
  expect(
    worker.log.filter(({ message, activityType }) => message === 'Step started' && activityType === 'predict'),
  ).toHaveLength(5);
});

test('a server behind TLS is reached with a client certificate, and not without', async () => {
  const key = join(team.stack.folder, 'key.pem');
  const cert = join(team.stack.folder, 'cert.pem');
  const subject = [
    '-subj',
    '/CN=localhost',
    '-addext',
    'subjectAltName=DNS:localhost',
    '-addext',
    'basicConstraints=CA:FALSE',
  ];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
    stdio: 'ignore',
  });
  const pair = { key: readFileSync(key), cert: readFileSync(cert) };
  const front = createServer({ ...pair, ca: pair.cert, requestCert: true, ALPNProtocols: ['h2'] }, (socket) => {
    const back = connect(Number(team.stack.env.TEMPORAL_ADDRESS.split(':')[1]), '127.0.0.1');
    for (const each of [socket, back]) each.on('error', () => undefined);
    socket.pipe(back).pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(front, 'listening');
  const secure = {
    TENFOLD_PROJECT: 'secure',
    TEMPORAL_ADDRESS: `127.0.0.1:${(front.address() as AddressInfo).port}`,
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
  };
  const known = { ...secure, TEMPORAL_TLS_CLIENT_CERT_PATH: cert, TEMPORAL_TLS_CLIENT_KEY_PATH: key };
  const args = ['run', ROWS, '--test', TEST, ...SVM];
  const refused = team.member(secure).run(...args);
  await team.worker(known);
  expect(await team.member(known).json(...args)).toMatchObject({ results: [{ model: 'svm' }] });
  expect(await refused).toMatchObject({ code: 2, stderr: expect.stringContaining('TEMPORAL_TLS') });
  front.close();
});

test('Temporal and the bucket are reached through a proxy, and a worker drops its copies of a deleted run', async () => {
  const { TEMPORAL_ADDRESS, AWS_ENDPOINT_URL } = team.stack.env;
  const portOf = (address: string) => Number(address.split(':').at(-1));
  const proxy = await mockProxy({ 'temporal.test': portOf(TEMPORAL_ADDRESS), 's3.test': portOf(AWS_ENDPOINT_URL) });
  const names = { TEMPORAL_ADDRESS: 'temporal.test:7233', AWS_ENDPOINT_URL: 'http://s3.test' };
  const env = { ...proxy.env, ...names, TENFOLD_PROJECT: 'proxied' };
  const home = scratch();
  const copies = () => readdirSync(join(home, 'copies')).filter((name) => !name.startsWith('.'));
  try {
    const worker = await team.worker({ ...env, TENFOLD_HOME: home });
    const caller = team.member(env);
    const { run } = await caller.json<RunResult>('run', TEST, '--test', ROWS, ...SVM);
    expect(copies()).not.toEqual([]);
    await caller.json('runs', 'delete', run);
    await until(() => copies().length === 0, worker.ended);
  } finally {
    proxy.close();
  }
});

test('a wrong setting is named, and leaves no run or schedule', async () => {
  const closed = `127.0.0.1:${await freePort()}`;
  const url = await team.put('data/good.csv', readFileSync(ROWS, 'utf8'));
  const run = ['run', ROWS, ...SVM];
  const schedule = (file: string, cron: string) => ['schedule', 'create', 'a', file, ...SVM, '--cron', cron];
  const cases: [Record<string, string>, string[], string][] = [
    [{ TEMPORAL_ADDRESS: closed }, run, 'TEMPORAL_ADDRESS'],
    [{ TEMPORAL_NAMESPACE: 'absent' }, ['worker'], 'TEMPORAL_NAMESPACE'],
    [{ AWS_ENDPOINT_URL: `http://${closed}` }, ['runs'], 'AWS_ENDPOINT_URL'],
    [{ TENFOLD_STORE: 's3://absent' }, run, 'TENFOLD_STORE'],
    [{ AWS_SECRET_ACCESS_KEY: 'mistyped' }, ['worker'], 'AWS_SECRET_ACCESS_KEY'],
    [{}, schedule(url, '61 * * * *'), '--cron'],
    [{}, schedule(url, '0 0 30 2 *'), 'never fires'],
    [{}, schedule(ROWS, '@daily'), 'workers cannot read'],
    [{}, schedule('s3://tenfold/absent.csv', '@daily'), 'no such object'],
    [{ CUDA_VISIBLE_DEVICES: '' }, ['worker', '--device', 'cuda'], '--device cuda cannot be used'],
  ];
  for (const [env, args, named] of cases) {
    const { code, stderr } = await team.member({ TENFOLD_PROJECT: 'wrong', ...env }).run(...args);
    expect([args, code, stderr]).toEqual([args, 2, expect.stringContaining(named)]);
    expect(stderr).not.toContain('mistyped');
  }
  for (const prefix of ['runs', 'schedules']) expect(await team.store('wrong').list(prefix)).toEqual([]);
});
