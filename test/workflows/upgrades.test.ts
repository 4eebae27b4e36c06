import { expect, test } from '@jest/globals';
import type { Example, Options } from '../../src/api/index.js';
import type { Cell } from '../../src/pipelines/cells.js';
import * as core from '../../src/pipelines/steps/core.js';
import { scoreMethod } from '../../src/pipelines/train.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const OPTIONS: Options = { dev: 'dev.csv', test: 'test.csv', model: ['svm'], augmenter: ['label-names', 'eda'] };

test('a version of train with another result gives new predictions, and one with the same result keeps them', async () => {
  const project = new Project(scratch());
  const { runner, store } = project;
  const [spec] = (await runner.plan('run', project.at('train.csv'), project.placed(OPTIONS))).specs;
  const predictionsUnder = async (train: typeof core.train) => {
    runner.calls = [];
    runner.intercept = (step) => (step.name === 'train' ? train : step);
    const steps = runner.stepsOn(spec);
    return store.getJson<{ label: string }[]>((await scoreMethod(steps, { model: 0, augmenter: 0 })).test!);
  };
  const before = await predictionsUnder(core.train);

  expect(await predictionsUnder({ ...core.train, version: 1001 })).toEqual(before);
  expect([runner.computed('train').length, runner.computed('infer').length]).toEqual([1, 0]);

  const train = await core.train.code();
  const shouting: typeof train = async (inputs, context) => {
    const rows = await store.getJson<Example[]>(inputs.train);
    const changed = await store.putJson(rows.map((row) => ({ ...row, label: row.label!.toUpperCase() })));
    return train({ ...inputs, train: changed }, context);
  };
  expect(await predictionsUnder({ ...core.train, version: 1002, code: () => Promise.resolve(shouting) })).toMatchObject(
    before.map(({ label }) => ({ label: label.toUpperCase() })),
  );
});

test("a run that is resumed after an upgrade never has two releases' cells in one table", async () => {
  const project = new Project(scratch());
  const { runner, store } = project;
  const crashAt = (name: string) => {
    runner.intercept = (step) => {
      if (step.name === name) throw new Error('crash');
      return step;
    };
  };
  const table = async () =>
    (await runner.report()).results.map(({ augmenter, accuracy }) => [augmenter, accuracy.mean]);
  crashAt('edaRows');
  await expect(project.compare('train.csv', OPTIONS)).rejects.toThrow('crash');
  const [[, score]] = await table();

  // The earlier release got every row wrong.
  const wrong = await store.putJson(Array(6).fill({ label: 'wrong' }));
  for (const { key } of await store.list('cells'))
    await store.setRef(key, { ...(await store.getRef<Cell>(key)), test: wrong, computedBy: 'earlier' });
  expect(await table()).toEqual([
    ['none', 0],
    ['label-names', 0],
  ]);

  crashAt('nameRows');
  await expect(runner.resume()).rejects.toThrow('crash');
  expect(await table()).toEqual([['none', score]]);
  crashAt('');
  expect(await runner.resume()).toEqual(await new Project(scratch()).compare('train.csv', OPTIONS));
});
