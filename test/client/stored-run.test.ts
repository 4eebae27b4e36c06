import { expect, test } from '@jest/globals';
import type { RunResult } from '../../src/api/index.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

test('a new run needs no server if all of its steps are stored, and else leaves no record before it has one', async () => {
  const project = new Project(scratch());
  const first = await project.compare('train.csv', {
    test: 'test.csv',
    model: ['svm'],
    augmenter: ['label-names', 'eda'],
  });
  const flags = 'run train.csv --test test.csv --model svm --augmenter eda,label-names'.split(' ');

  const second = await project.json<RunResult>(...flags);
  expect(second.run).not.toBe(first.run);
  expect([second.best, second.trust]).toEqual([first.best, first.trust]);
  const answerOf = async (run: string) => (await project.run('predict', run, 'my parcel')).stdout;
  expect(await answerOf(second.run)).toBe(await answerOf(first.run));
  const usesOf = async (run: string) => (await project.store.list(`uses/${run}`)).length;
  expect(await usesOf(second.run)).toBe(await usesOf(first.run));

  // This project has no Temporal server to start.
  expect((await project.run(...flags, '--seeds', '2')).stderr).toContain('TENFOLD_TEMPORAL_BINARY');
  expect((await project.runner.runs()).map(({ state }) => state)).toEqual(['finished', 'finished']);
});

test('a run that is asked for again keeps its name and its file', async () => {
  const project = new Project(scratch());
  const { run } = await project.compare('train.csv', { model: ['svm'], augmenter: ['none'], name: 'first' });
  const augmented = await project.augment('train.csv', { augmenter: ['eda'] });
  for (const file of ['train.csv', 'train.augmented.csv']) {
    const { stderr } = await project.run('run', file, '--model', 'svm', '--augmenter', 'none', '--name', 'second');
    expect(stderr).toContain(`This is run ${run} again, which keeps its name: first`);
    expect(await project.runner.status(run)).toMatchObject({ name: 'first', file: project.at('train.csv') });
  }

  project.write({ 'copy.csv': project.read('train.csv') });
  expect(await project.json('augment', 'copy.csv', '--augmenter', 'eda')).toMatchObject({ run: augmented.run });
  expect(project.read('copy.augmented.csv')).toBe(project.read('train.augmented.csv'));
  expect(await project.runner.status(augmented.run)).toMatchObject({ file: project.at('train.csv') });
});
