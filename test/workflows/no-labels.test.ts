import { expect, test } from '@jest/globals';
import { spread } from '../../src/augmenters/self-training/spread.js';
import { argmax, range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { exportModel, loadModel, type Example } from '../../src/api/index.js';
import { floats, rowOf, toUnitRows } from '../../src/nn/values.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

test('names alone give a model, which every command can show although nothing scored it', async () => {
  const project = new Project(scratch());
  const { settings } = project.runner.own;
  project.write({ 'names.txt': 'refund\nparcel\npassword\n' });
  const { run, best, results } = await project.compare(undefined, { labelNames: 'names.txt' });
  expect([best.score, results]).toEqual([undefined, []]);
  const model = await loadModel(run, { settings });
  expect(await model.predict(['my password', 'a refund'])).toMatchObject([{ label: 'password' }, { label: 'refund' }]);
  await model.release();
  await exportModel(run, project.at('model'), { settings });
  expect(project.read('model/README.md')).toContain('There was no row to score it on');
  for (const args of [['status'], ['report'], ['report', '--format', 'markdown'], ['report', '--html'], ['runs']])
    expect(await project.run(...args)).toMatchObject({ code: 0 });
});

test('a class with a description and no row stands beside the others, and is never held out', async () => {
  const project = new Project(scratch());
  project.write({
    'names.csv': 'label,name,description\nrefund,money back,\nclose,close account,Shut my profile for good.\n',
  });
  const report = await project.compare('train.csv', {
    labelNames: 'names.csv',
    model: ['svm'],
    augmenter: ['label-names'],
  });
  expect(report).toMatchObject({ rows: 12, notEvaluated: ['close'] });
  const model = await loadModel(report.run, { settings: project.runner.own.settings });
  expect(await model.predict(['shut my profile'])).toMatchObject([{ label: 'close' }]);
});

test.each([
  ['train.csv', 'dev.csv', 'test.csv'],
  ['train.conll', 'dev.conll', 'test.conll'],
])('a quick run on %s learns from unlabelled texts, but not from one that is a test row', async (train, dev, test) => {
  const project = new Project(scratch());
  project.write({
    'pool.txt': 'is my parcel late\nthey take the bus to Oslo\nWhere is my order?\ntake the bus to Bonn\n',
  });
  const { best } = await project.compare(train, { dev, test, unlabelled: 'pool.txt', effort: 'quick' });
  expect(best.augmenter).toBe('self-training');
  const added = await project.store.getJson<Example[]>(project.runner.computed('teachTexts')[0].result.added as string);
  expect(added.filter(({ origin }) => origin === 'self-training')).toHaveLength(3);
});

test("spreading mends a teacher's labels where texts cluster by class, and leaves a pool's own mix alone", async () => {
  const random = new Random('pool');
  const accuracyOf = async (classOf: (text: number) => number) => {
    const classes = range(300).map(classOf);
    const noisy = (signal: number, width: number) =>
      floats(
        classes.flatMap((own) => range(width).map((k) => signal * Number(k === own) + random.normal())),
        [300, width],
      );
    const logits = noisy(1.5, 3);
    const spreadOut = await spread(logits, [toUnitRows(noisy(5, 8))], [1 / 3, 1 / 3, 1 / 3]);
    return [logits, spreadOut].map((scores) => classes.filter((own, i) => argmax(rowOf(scores, i)) === own).length / 3);
  };
  const [before, after] = await accuracyOf((text) => text % 3);
  expect(before).toBeLessThan(85);
  expect(after).toBeGreaterThan(95);
  expect((await accuracyOf((text) => (text % 10 === 0 ? 1 : 0)))[1]).toBeGreaterThan(90);
});
