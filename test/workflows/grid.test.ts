import { resolve } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import type { DryRun, Result, RunResult } from '../../src/api/index.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const FILES = { train: resolve('examples/requests.csv'), test: resolve('examples/requests-test.csv') };

/** JSON is YAML too. */
const gridOf = (options: object) => JSON.stringify({ data: { name: 'desk', ...FILES }, model: 'svm', ...options });
const GRID = { shots: [2, 4], seeds: 2, augmenter: ['label-names', 'unlabelled-data', { name: 'eda', p: [0.1, 0.3] }] };

const project = new Project(scratch()).write({ 'grid.yaml': gridOf(GRID) });
const { runner } = project;
let survey: DryRun;
let whole: RunResult;
beforeAll(async () => {
  const before = project.dump('.');
  survey = await project.json<DryRun>('run', 'grid.yaml', '--dry-run');
  expect(project.dump('.')).toBe(before);
  whole = await project.compare('grid.yaml');
});

test('a grid takes the steps that its dry run foretold, with one baseline a sample and one record a cell', () => {
  expect([survey.run, survey.cells.length, project.refs('cells').length]).toEqual([whole.run, 20, 20]);
  expect(survey.steps.map(({ step, count, stored }) => [step, count, stored])).toEqual(
    survey.steps.map(({ step }) => [step, runner.computed(step).length, 0]),
  );
  // A baseline also picks the unlabelled texts, and one more model measures fidelity.
  expect(survey.steps).toContainEqual({ step: 'train', count: 21, shared: 5, stored: 0 });
  expect(whole.results).toHaveLength(10);
  expect(whole.results.at(-1)).toMatchObject({
    ...{ data: 'desk', shots: 4, seeds: 2, augmenterVariant: { p: 0.3 }, added: 64 },
    ...{ fidelity: expect.any(Number), comparison: { adjustedMcnemar: expect.any(Number) } },
  });
  expect(whole.results.at(-1)!.novelty).toBeGreaterThan(whole.results.at(-2)!.novelty!);
  expect(whole.results[0].accuracy.sd).toBeGreaterThan(0);
});

test('a cell scores the same alone as in a grid', async () => {
  const alone = await new Project(scratch()).compare(FILES.train, {
    ...{ test: FILES.test, model: ['svm'], augmenter: ['eda'], p: 0.3, shots: [4], seed: 2 },
  });
  expect(alone.results[1].bySeed).toEqual([whole.results.at(-1)!.bySeed[1]]);
});

test('widening computes only the new cells, and a second data set gets its own findings', async () => {
  const data = ['desk', 'again'].map((name) => ({ name, ...FILES, ...(name === 'again' && { shots: 2 }) }));
  project.write({ 'wider.yaml': gridOf({ ...GRID, data, shots: [2, 3, 4] }) });
  const { cells } = await runner.dryRun(project.at('wider.yaml'));
  expect(cells.map(({ stored }) => stored)).toEqual(cells.map(({ shots }) => shots !== 3));
  runner.calls = [];
  const wider = await project.compare('wider.yaml');
  // Ten new cells, each on dev and test, and the referee on six sets of new rows.
  expect(runner.computed('predict')).toHaveLength(2 * 10 + 6);
  // One model may be trained again as the final one, as those of smaller sizes are not kept.
  expect([10, 11]).toContain(runner.computed('train').length);
  const scores = (results: Result[]) =>
    results.filter(({ data, shots }) => data === 'desk' && shots !== 3).map(({ bySeed }) => bySeed);
  expect(scores(wider.results)).toEqual(scores(whole.results));
  expect(wider.datasets!.map(({ data }) => data)).toEqual(['desk', 'again']);
  expect((await project.run('predict', 'latest', 'hello')).stderr).toContain('with --data: "desk", "again"');
  expect((await project.run('report', '--format', 'markdown')).stdout).toMatch(
    /^## desk\n[^#]*\| shots \| model [^]*\n## again\n/,
  );
  const { stderr } = await project.run('run', 'wider.yaml');
  expect((await project.follow(stderr, 'To use the model')).stdout).toMatch(/\ta text\n$/);
});
