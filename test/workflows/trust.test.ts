import { beforeAll, describe, expect, test } from '@jest/globals';
import { evaluateModel, exportModel, loadModel, type RunResult } from '../../src/api/index.js';
import type { Evaluation } from '../../src/evaluation/evaluate.js';
import { headlineLines } from '../../src/runs/report/headline.js';
import { readRun } from '../../src/runs/records.js';
import { DATA, FILES } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

test.each(Object.entries(FILES))(
  "evaluate gives a run's score for %s, from its export too",
  async (_, { train, dev, test }) => {
    const project = new Project(scratch());
    const { settings } = project.runner.own;
    const { run, best, results, trust } = await project.compare(train, { dev, test, effort: 'quick' });
    const { accuracy, f1 } = results.find(
      ({ model, augmenter }) => model === best.model && augmenter === best.augmenter,
    )!;
    await exportModel(run, project.at('model'), { settings });
    for (const model of [run, project.at('model')]) {
      expect(await evaluateModel(model, project.at(test), { settings })).toMatchObject({
        accuracy: accuracy.mean,
        f1: f1.mean,
        score: best.score,
        calibrationError: expect.closeTo(trust!.calibrationError!),
      });
    }
  },
);

describe('a model with a target accuracy', () => {
  const project = new Project(scratch());
  const { settings } = project.runner.own;
  const TEXTS = ['I forgot my password', 'zzz qqq'];
  let report: RunResult;

  beforeAll(async () => {
    const twice = (line: string) => [line, line.replace(',', ' today,'), line.replace(',', ' right now thanks,')];
    const [header, ...lines] = DATA['train.csv'].trim().split('\n');
    project.write({
      'more.csv': [header, ...lines.flatMap(twice), 'write to zq.wombat@post.test,log_in'].join('\n'),
      'stray.txt': 'zzz qqq\nxylophone jazz\n',
      'later.csv':
        'text,label\nWhere is my parcel?,track_parcel\nwrite to zq.wombat@post.test,log_in\nrefund my money,Refund\nwhere is my order,log_in\ncancel it,cancel\n',
    });
    const options = { test: 'test.csv', targetAccuracy: 80, offTopic: 'stray.txt' };
    report = await project.compare('more.csv', { ...options, model: ['svm'], augmenter: ['label-names'] });
    await exportModel(report.run, project.at('model'), { settings });
  });

  test('is calibrated on folds, and never on test rows', async () => {
    const [{ samples }] = (await readRun(project.store, report.run)).specs;
    const [{ inputs }] = project.runner.computed('calibrate');
    expect(JSON.stringify(inputs)).not.toContain(samples[0].test);
    expect(report.trust!.rows).toBeGreaterThan(30);
  });

  test('withholds what is off-topic wherever it is loaded, unless a threshold is given', async () => {
    for (const name of [report.run, project.at('model')]) {
      const model = await loadModel(name, { settings });
      expect(await model.predict(TEXTS)).toMatchObject([{ label: 'log_in' }, { label: null }]);
      expect(await model.predict(TEXTS, { threshold: 0 })).toMatchObject([
        { label: 'log_in' },
        { label: expect.any(String) },
      ]);
    }
    expect(report.trust!.offTopicAnswered).toBe(0);
  });

  test('leads its report and its card with the same answer', async () => {
    const [title, score] = headlineLines(report);
    expect(title).toBe('Your model is svm with label-names.');
    expect(score).toContain(`likely from ${report.best.score!.low.toFixed(1)}`);
    const { stdout } = await project.run('report');
    expect(stdout.startsWith(`${title}\n${score}`)).toBe(true);
    expect(stdout).toMatch(/→ +svm +label-names/);
    expect(project.read('model/README.md')).toContain(score);
  });

  test('evaluate leaves out training rows, names new labels, and fails below --at-least', async () => {
    const found = await project.json<Evaluation>('evaluate', report.run, 'later.csv', '--at-least', '33');
    expect(found).toMatchObject({ rows: 3, leftOut: { trainedOn: 2 }, unknownLabels: ['cancel'] });
    expect(found.mistakes.map(({ text }) => text).sort()).toEqual(['cancel it', 'where is my order']);
    const { code, stdout } = await project.run('evaluate', 'model', 'later.csv', '--at-least', '90');
    expect(code).toBe(1);
    expect(stdout).toContain('This model does not know its training rows');
  });
});

test('with too few rows for a target it says so, and --shots says which classes fall short', async () => {
  const project = new Project(scratch());
  project.write({ 'train.csv': `${DATA['train.csv']}is my parcel late,track_parcel\n` });
  const report = await project.compare('train.csv', {
    test: 'test.csv',
    shots: [5],
    model: ['svm'],
    augmenter: ['none'],
    targetAccuracy: 99,
  });
  expect(report.trust!.moreRows).toBeGreaterThan(80);
  expect(report.fewerThanShots).toEqual(['refund', 'log_in']);
});

test.each([
  ['train.conll', { offTopic: 'texts.txt', targetAccuracy: 90 }, '--off-topic is not for entities'],
  ['train.conll', { outOfScope: 'oos' }, '--out-of-scope is not for entities'],
  ['train.csv', { targetAccuracy: 0.95 }, 'from 50 to 99.9'],
  [undefined, {}, '--label-names'],
])('%s with %j is refused', async (file, options, message) => {
  await expect(new Project(scratch()).compare(file, options)).rejects.toThrow(message);
});
