import { describe, expect, test } from '@jest/globals';
import { evaluateModel } from '../../src/api/index.js';
import { range } from '../../src/base/collections.js';
import { DEFAULT_GENERATOR } from '../../src/base/pretrained.js';
import { Random } from '../../src/base/random.js';
import { DURATION } from '../../src/models/prototype/entry.js';
import { stepsFor } from '../../src/nn/epochs.js';
import type { Options } from '../../src/runs/options/index.js';
import { PLANNERS } from '../../src/runs/planning/plan-data.js';
import { headlineLines } from '../../src/runs/report/headline.js';
import { FILES } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const SVM: Options = { model: ['svm'] };

test.each(Object.entries(FILES))(
  'with dev rows, %s trains one model, which evaluate scores alike',
  async (task, { train, dev, test }) => {
    const project = new Project(scratch());
    const result = await project.train(train, { dev, test, effort: 'quick' });
    expect(result).toMatchObject({ command: 'train', task, results: { length: 1 } });
    expect(new Set(project.runner.computed('train').map(({ inputs }) => inputs.train)).size).toBe(1);
    const { score } = await evaluateModel('latest', project.at(test), { settings: project.runner.own.settings });
    expect(score).toEqual(result.score);
  },
);

test('with no other file it is scored by folds, and a large file takes one fold', async () => {
  const project = new Project(scratch());
  expect(await project.train('train.csv', SVM)).toMatchObject({ scoredOn: 'cross-validation', rows: 12 });
  expect(project.runner.computed('train')).toHaveLength(4);

  const random = new Random('large');
  const word = () =>
    range(6)
      .map(() => random.pick([...'abcdefghijklmnop']))
      .join('');
  const lines = range(450).map(
    (i) => `${['buy', 'sell'][i % 2]} ${word()} ${word()} ${word()},${['buying', 'selling'][i % 2]}`,
  );
  project.write({ 'large.csv': ['text,label', ...lines].join('\n') }).runner.calls = [];
  expect(await project.train('large.csv', SVM)).toMatchObject({ rows: 150, score: { mean: 100 } });
  expect(project.runner.computed('train')).toHaveLength(2);
});

describe('with a generator', () => {
  const options: Options = { ...SVM, effort: 'quick', generator: DEFAULT_GENERATOR, perClass: 2 };

  test('a test file measures the gain', async () => {
    const result = await new Project(scratch()).train('train.csv', { ...options, test: 'test.csv' });
    const [without, withRows] = result.results.map(({ accuracy }) => accuracy.mean);
    expect(result.best.augmenter).toBe('lambada');
    expect(result.newRows).toMatchObject({ written: 18, gain: expect.closeTo(withRows - without) });
  });

  test('no row that the writer saw scores a model that learnt from it', async () => {
    const project = new Project(scratch());
    const result = await project.train('train.csv', options);
    expect(result).toMatchObject({ best: { augmenter: 'lambada' }, results: [{ augmenter: 'label-names' }] });
    expect(result.newRows!.gain).toBeUndefined();
    expect(headlineLines(result).join(' ')).toContain('the score is that without them');
    expect(project.runner.computed('fineTune')).toHaveLength(1);
  });
});

test('it takes names alone, registers its model, and refuses a comparison', async () => {
  const project = new Project(scratch()).write({ 'names.txt': 'refund\ntrack parcel\n' });
  const named = await project.train(undefined, { labelNames: 'names.txt' });
  expect([named.best.model, named.score]).toEqual(['blend', undefined]);
  const { registered } = await project.train('train.csv', { ...SVM, test: 'test.csv', register: 'desk' });
  expect(registered).toMatchObject([{ version: 1, reason: 'first' }]);
  await expect(project.train('train.csv', { model: ['svm', 'blend'] })).rejects.toThrow('run compares several');
});

test('a large file keeps the default model, whose steps grow with the rows and read each of them', () => {
  const facts = { task: 'classification', named: true, english: true, rowless: false, tokens: 1e7 } as const;
  expect(PLANNERS.train.choose({}, facts).models).toEqual([{ name: 'blend' }]);
  const lengths = [300, 1_500, 10_000, 30_000, 150_000, 2e6];
  const steps = lengths.map((length) => stepsFor(DURATION, length));
  expect(steps).toEqual([...new Set(steps)].sort((a, b) => a - b));
  for (const [i, length] of lengths.entries()) expect(steps[i] * DURATION.batchLength).toBeGreaterThanOrEqual(length);
});
