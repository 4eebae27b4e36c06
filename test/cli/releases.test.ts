import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import type { ClassPrediction, Results, RunResult, Status } from '../../src/api/index.js';
import { exportModel, loadModel } from '../../src/client/models.js';
import { readSchedule } from '../../src/registry/schedules.js';
import { until } from '../support/cli.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

test('what release 0.1 stored opens, and its unfinished run finishes', async () => {
  const folder = new Project(scratch());
  cpSync('test/fixtures/release-0.1/store', join(folder.path, '.tenfold', 'store'), { recursive: true });
  cpSync('test/fixtures/release-0.1/rows.csv', join(folder.path, 'rows.csv'));
  const [unfinished, augmented, finished] = await folder.json<Status[]>('runs');
  expect([unfinished, augmented, finished].map(({ state }) => state)).toEqual(['interrupted', 'finished', 'finished']);

  expect((await folder.json<Results>('report', finished.run)).results).toMatchObject([
    { augmenter: 'none' },
    { added: 2 },
  ]);
  expect((await folder.run('status', finished.run)).stdout).toContain('Your model is svm, chosen on the dev file.');
  expect((await folder.run('predict', finished.run, 'hello')).stderr).toContain('release 0.1.0, which kept no model');
  await folder.json('resume', augmented.run);
  expect(folder.read('rows.augmented.csv')).toContain('track parcel,track_parcel');
  // It has the real generator's name, under which a tiny one stands.
  expect(((await folder.runner.resume(unfinished.run)) as RunResult).results).toMatchObject([
    { augmenter: 'none' },
    { augmenter: 'lambada-paper' },
  ]);
});

test('what release 0.2 stored opens, finishes, predicts, and outlasts gc', async () => {
  const folder = new Project(scratch());
  cpSync('test/fixtures/release-0.2/store', join(folder.path, '.tenfold', 'store'), { recursive: true });
  const [unfinished, finished] = await folder.json<Status[]>('runs');
  expect([unfinished.state, finished.state]).toEqual(['interrupted', 'finished']);
  expect(await folder.json('gc', '--yes')).toMatchObject({ removed: true });
  expect(await folder.json('status', finished.run)).toEqual(finished);
  await folder.json('models', 'add', 'desk', finished.run);
  expect(await folder.json('predict', 'desk@production', 'refund me')).toMatchObject([{ label: 'refund' }]);
  await folder.json('report', finished.run, '--html', 'old.html');
  expect(folder.read('old.html')).toContain('Mistakes of svm with label-names');
  expect(((await folder.runner.resume()) as RunResult).results).toMatchObject([
    { augmenter: 'none' },
    { augmenter: 'eda' },
  ]);
});

describe('what release 0.3 made', () => {
  const FIXTURE = 'test/fixtures/release-0.3';
  const project = new Project(scratch());
  const { runner } = project;
  for (const name of ['rows.csv', 'dev.csv', 'test.csv', 'export'])
    cpSync(join(FIXTURE, name), project.at(name), { recursive: true });
  cpSync(join(FIXTURE, 'store'), project.at('.tenfold/store'), { recursive: true });

  test('its runs and reports open', async () => {
    const runs = await runner.runs();
    expect(runs).toMatchObject([
      { state: 'interrupted', owner: 'tester' },
      { state: 'finished', report: { account: { added: 4 } } },
      { state: 'finished', name: 'first', tags: ['old'] },
    ]);
    expect(await runner.report(runs[0].run)).toMatchObject({
      cells: { planned: 9, finished: 1 },
      results: [{ seeds: 1 }],
    });
    expect((await project.run('status', runs[2].run)).stdout).toContain('Your model is svm, chosen on the dev file.');
    await project.json('report', runs[2].run, '--html', 'old.html');
    expect(project.read('old.html')).toContain('Mistakes of svm with');
  });

  test('its export, its named model and a new export of that answer as they did', async () => {
    const before = JSON.parse(readFileSync(join(FIXTURE, 'predicted.json'), 'utf8')) as ClassPrediction[];
    await project.json('export', 'desk@production', 'again');
    for (const model of ['export', 'desk@production', 'again'])
      expect(await project.json('predict', model, ...before.map(({ text }) => text))).toMatchObject(
        before.map(({ label, probability }) => ({ label, probability: expect.closeTo(probability, 5) })),
      );
  });

  test('its review still keeps a row out', async () => {
    await project.augment('rows.csv', { augmenter: ['eda'], perClass: 2 });
    expect(project.read('rows.augmented.csv')).toContain('track order');
    expect(project.read('rows.augmented.csv')).not.toContain('my parcel is latterly');
  });

  test('its named model meets a new version', async () => {
    const { registered } = await project.compare('rows.csv', {
      test: 'test.csv',
      model: ['svm'],
      augmenter: ['none'],
      register: 'desk',
    });
    expect(registered).toMatchObject([{ version: 2, holder: 1, contest: { rows: 4 } }]);
  });

  test('its unfinished run finishes, and its schedule fires', async () => {
    await project.withTemporal();
    const worker = project.start('worker');
    try {
      await until(() => project.refs('workers').length > 0, worker.ended);
      await project.json('schedule', 'trigger', 'nightly');
      await until(() => project.refs('firings').length > 0, worker.ended);
      expect(project.refs('firings')).toMatchObject([{ last: { outcome: 'trained' } }]);
      const { run } = (await runner.runs()).find(({ state }) => state === 'interrupted')!;
      expect((await project.json<RunResult>('resume', run)).results).toMatchObject(
        ['none', 'label-names', 'eda'].map((augmenter) => ({ augmenter, seeds: 3 })),
      );
    } finally {
      worker.child.kill('SIGTERM');
      await worker.ended;
    }
  });
});

describe('what store format 4 holds', () => {
  const FIXTURE = 'test/fixtures/format-4';
  const project = new Project(scratch());
  for (const name of ['rows.csv', 'test.csv', 'texts.txt', 'export'])
    cpSync(join(FIXTURE, name), project.at(name), { recursive: true });
  cpSync(join(FIXTURE, 'store'), project.at('.tenfold/store'), { recursive: true });
  const { settings } = project.runner.own;

  test('its run, its named model, its export and a new export answer as they did', async () => {
    const before = JSON.parse(readFileSync(join(FIXTURE, 'predicted.json'), 'utf8')) as ClassPrediction[];
    await exportModel('desk@production', project.at('again'), { settings });
    for (const name of ['latest', 'desk@production', project.at('export'), project.at('again')]) {
      const model = await loadModel(name, { settings });
      expect(await model.predict(before.map(({ text }) => text))).toMatchObject(
        before.map(({ label, probability }) => ({ label, probability: expect.closeTo(probability, 5) })),
      );
    }
  });

  test('its schedule goes on starting run', async () => {
    expect(await readSchedule(project.store, 'nightly')).toMatchObject({ command: 'run', cron: '@yearly' });
  });

  test('its labelling answers are still those of the file', async () => {
    project.write({ 'more.csv': 'text,label\ngive me my money back,refund\n' });
    await project.json('label', 'rows.csv', '--unlabelled', 'texts.txt', '--answers', 'more.csv');
    expect(project.read('rows.labelled.csv')).toContain('has my box shipped,track_parcel');
  });
});
