import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import {
  loadModel,
  NamedModels,
  planCleanUp,
  readDataset,
  readSettings,
  type Example,
  type Options,
  type RunResult,
  type ScheduleStatus,
} from '../../src/api/index.js';
import { isReserved } from '../../src/runs/planning/reserved-rows.js';
import { openStore } from '../../src/store/open-store.js';
import { claimStore } from '../../src/runs/garbage.js';
import { readRun } from '../../src/runs/records.js';
import { isActive } from '../../src/runs/status.js';
import { Folder, until } from '../support/cli.js';
import { Runner } from '../support/runner.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const ALL = resolve('examples/requests-test.csv');
const SVM = ['--model', 'svm', '--augmenter', 'none'];
const [header, ...lines] = readFileSync(ALL, 'utf8').trim().split('\n');
const table = (rows: string[]) => [header, ...rows].join('\n');
const folder = new Folder(scratch()).write({
  'few.csv': table(lines.filter((_, i) => i % 6 === 0)),
  'cut.csv': table(lines.slice(0, 50)),
  'secret.csv': table(lines.filter((_, i) => i % 4 === 0).map((line) => line.replace(' ', ' wombat '))),
});
const settings = readSettings({ TENFOLD_HOME: join(folder.path, '.tenfold') });
const runner = new Runner(settings);
const REGISTERED: Options = { model: ['svm'], augmenter: ['none'], register: 'desk' };
const models = new NamedModels(settings);
const store = openStore(settings);
let few: RunResult;
let all: RunResult;
beforeAll(async () => {
  few = await folder.json('run', 'few.csv', ...SVM, '--register', 'desk');
  all = await runner.run(ALL, REGISTERED);
});

test('without a test file, versions are compared on rows that --register set aside and none trains on', async () => {
  const reserved = (await readDataset(ALL)).examples.filter(({ text }) => isReserved('desk', text));
  expect(all).toMatchObject({
    scoredOn: 'reserved rows',
    registered: [{ version: 2, reason: 'no worse', contest: { rows: reserved.length } }],
  });
  expect(all.registered![0].contest!.challenger).toBe(all.results[0].accuracy.mean);
  for (const { run } of [few, all]) {
    const trained = await store.getJson<Example[]>((await readRun(store, run)).specs[0].final!.train);
    expect(trained.filter(({ text }) => isReserved('desk', text))).toEqual([]);
  }
});

test('a version is refused if it has lost classes or has no unseen rows; a rollback undoes one promotion', async () => {
  const cut = await runner.run(folder.at('cut.csv'), REGISTERED);
  expect(cut.registered).toMatchObject([{ version: 3, holder: 2, reason: 'lost labels' }]);
  await (await planCleanUp({ runs: [cut.run] }, settings)).remove();
  expect(await folder.run('models', 'promote', 'desk@3')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('has lost 6 labels'),
  });
  const seenByBoth = table(
    lines
      .filter((_, i) => i % 6 === 0)
      .filter((line) => !line.includes('"') && !isReserved('desk', line.split(',')[0])),
  );
  folder.write({ 'seen.csv': seenByBoth });
  expect(await models.promote('desk', 1, { test: join(folder.path, 'seen.csv') })).toMatchObject({
    reason: 'no common rows',
  });
  expect(await folder.json('models', 'rollback', 'desk')).toMatchObject({ version: 1, holder: 2, promoted: true });
  await expect(models.rollBack('desk')).rejects.toThrow('no earlier version');
  expect(await models.add('desk', all.run)).toMatchObject({ version: 2, current: 1 });
  expect((await folder.run('run', ALL, ...SVM, '--register', 'desk')).stdout).toContain(
    'This run is version 2 already, and desk@production stays version 1.',
  );
  expect(await models.show('desk')).toMatchObject({ aliases: { production: 1 }, versions: [{}, {}, {}] });
});

test('of racing promotions exactly one wins', async () => {
  const bids = await Promise.all(
    [1, 2].map((version) => models.promote('desk', version, { alias: 'race', force: true })),
  );
  expect(bids.map(({ reason }) => reason).sort()).toEqual(['first', 'overtaken']);
  expect((await models.show('desk')).aliases.race).toBe(bids.find(({ reason }) => reason === 'first')!.version);
});

test('deleting a run takes its texts and leaves the rest; gc shows first, and spares what is claimed', async () => {
  const { run } = await runner.run(folder.at('secret.csv'), { model: ['svm'], augmenter: ['eda'], perClass: 2 });
  const stray = await store.putJson('left by a crash');
  expect(folder.dump('.tenfold/store')).toContain('wombat');
  await folder.json('runs', 'delete', run);
  expect([folder.dump('.tenfold/store').includes('wombat'), Boolean(await store.find(stray))]).toEqual([false, true]);
  expect(await folder.json('gc')).toMatchObject({ objects: 1, removed: false });

  const release = await claimStore(store);
  const claimed = await store.putJson('of a run that is being planned');
  const cleanUp = await planCleanUp({}, settings);
  await store.putJson('left by a crash');
  await cleanUp.remove();
  await release();
  expect([cleanUp.objects, Boolean(await store.find(claimed)), Boolean(await store.find(stray))]).toEqual([
    1,
    true,
    true,
  ]);

  expect(await folder.json('gc', '--yes')).toMatchObject({ objects: 2, removed: true });
  expect(
    (await folder.json<{ cells: { stored: boolean }[] }>('run', ALL, ...SVM, '--register', 'desk', '--dry-run')).cells,
  ).toMatchObject([undefined, 1, 2, 3].map((fold) => ({ stored: true, ...(fold && { fold }) })));
  expect((await planCleanUp({ olderThanDays: 1 }, settings)).runs).toEqual([]);
  expect(await folder.json('runs', 'delete', '--older-than', '0h', '--yes')).toMatchObject({
    runs: [all.run, few.run],
  });
  expect(await models.promote('desk', 2)).toMatchObject({ reason: 'no worse', contest: all.registered![0].contest });
  const model = await loadModel('desk@2', { settings });
  expect(await model.predict(['where is my parcel'])).toMatchObject([{ label: 'track_parcel' }]);
  await models.delete('desk');
  await (await planCleanUp({}, settings)).remove();
  expect(await store.list('blobs')).toEqual([]);
});

test('alone, a schedule says that it needs a worker, and fires under one', async () => {
  const { stderr } = await folder.run('schedule', 'create', 'nightly', 'few.csv', ...SVM, '--cron', '@every 1s');
  expect(stderr).toContain('only while tenfold worker runs');
  const worker = folder.start('worker');
  await until(() => folder.refs<ScheduleStatus>('firings')[0]?.lastSuccess, worker.ended);
  worker.child.kill('SIGTERM');
  expect([(await worker.ended).code, folder.servers()]).toEqual([0, []]);
  expect(await models.show('nightly')).toMatchObject({ aliases: { production: 1 } });
});

test('gc deletes answers, reviews and replies when asked, and with --all leaves nothing of the project', async () => {
  const said = ['answers/a/b', 'holds/a/b', 'labelling/a', 'reviews/a/b', 'corrections/a/b', 'replies/a/b'];
  for (const key of said) await store.setRef(key, 'wombat');
  const other = openStore({ ...settings, project: 'other' });
  await other.setRef('answers/a/b', 'of another project');
  const left = async () => (await Promise.all(said.map((key) => store.stat(key)))).flatMap((entry) => entry?.key ?? []);
  await (await planCleanUp({}, settings)).remove();
  expect(await left()).toEqual(said);
  await expect(planCleanUp({ also: ['runs' as never] }, settings)).rejects.toThrow('choose from');
  await folder.json('gc', '--also', 'answers,replies', '--yes');
  expect(await left()).toEqual(['reviews/a/b', 'corrections/a/b']);

  // A firing may have been under way when its worker stopped.
  for (const { run } of (await runner.runs()).filter(isActive)) await folder.json('cancel', run);
  expect(await folder.json('gc', '--all')).toMatchObject({ removed: false });
  expect(await folder.json('gc', '--all', '--yes')).toMatchObject({ removed: true });
  expect(
    readdirSync(folder.at('.tenfold/store')).filter((name) => !['clock', 'probe', 'swept'].includes(name)),
  ).toEqual(['projects']);
  expect(await other.getRef('answers/a/b')).toBe('of another project');
});
