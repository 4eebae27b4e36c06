import { resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { DryRun, Result, Results, RunResult } from '../../src/index.js';
import { Folder, until } from '../support/cli.js';
import { mockEndpoint, paraphrasing } from '../support/endpoint.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const [TRAIN, TEST] = ['requests.csv', 'requests-test.csv'].map((name) => resolve('examples', name));

/** JSON is YAML too. */
const gridOf = (options: object) =>
  JSON.stringify({ data: { name: 'desk', train: TRAIN, test: TEST }, model: 'svm', shots: 4, ...options });
const GRID = { shots: [2, 4], seeds: 3, augmenter: ['label-names', 'unlabelled-data', { name: 'eda', p: [0.1, 0.3] }] };
const withGrid = (options: object, env = {}) => new Folder(scratch(), env).write({ 'grid.yaml': gridOf(options) });
const cellsIn = (folder: Folder) => folder.refs(`cells/${folder.refs<{ id: string }>('runs')[0]?.id}`).length;

const calm = withGrid(GRID);
let survey: DryRun;
let whole: RunResult;
let endpoint: Awaited<ReturnType<typeof mockEndpoint>>;
beforeAll(async () => {
  survey = await calm.json<DryRun>('run', 'grid.yaml', '--dry-run');
  expect(calm.dump('.')).toBe(calm.read('grid.yaml'));
  whole = await calm.json<RunResult>('run', 'grid.yaml');
  endpoint = await mockEndpoint(paraphrasing);
});
afterAll(() => endpoint.close());

test('a grid takes the steps that its dry run foretold, with one baseline a sample and one record a cell', () => {
  expect([survey.run, survey.cells.length, cellsIn(calm), whole.results.length]).toEqual([whole.run, 30, 30, 10]);
  for (const { step, count, stored } of survey.steps.filter(({ step }) => step !== 'train'))
    expect([step, calm.finished(step), stored]).toEqual([step, count, 0]);
  // A baseline also picks the unlabelled texts, and one more model measures fidelity.
  expect(survey.steps).toContainEqual({ step: 'train', count: 31, shared: 7, stored: 0 });
  expect(whole.results.at(-1)).toMatchObject({
    ...{ data: 'desk', shots: 4, seeds: 3, augmenterVariant: { p: 0.3 }, added: 64 },
    ...{ fidelity: expect.any(Number), comparison: { adjustedMcnemar: expect.any(Number) } },
  });
  expect(whole.results.at(-1)!.novelty).toBeGreaterThan(whole.results.at(-2)!.novelty!);
});

test('a cell scores the same alone, in a grid, beside other samples, and after a crash', async () => {
  const flags = ['--test', TEST, '--model', 'svm', '--augmenter', 'eda', '--p', '0.3', '--shots', '4', '--seed', '2'];
  const alone = await new Folder(scratch()).json<RunResult>('run', TRAIN, ...flags);
  expect(alone.results[1].bySeed).toEqual([whole.results.at(-1)!.bySeed[1]]);

  const crashed = withGrid({ ...GRID, concurrency: 2 });
  await crashed.crash(['run', 'grid.yaml'], () => cellsIn(crashed) >= 8);
  expect(cellsIn(crashed)).toBeLessThan(30);
  expect(await crashed.json('resume')).toEqual(whole);
  expect(cellsIn(crashed)).toBe(30);
});

test('widening computes only the new cells, and a second data set gets its own findings', async () => {
  const data = ['desk', 'again'].map((name) => ({
    name,
    train: TRAIN,
    test: TEST,
    ...(name === 'again' && { shots: 2 }),
  }));
  calm.write({ 'wider.yaml': gridOf({ ...GRID, data, shots: [2, 3, 4] }) });
  const { cells } = await calm.json<DryRun>('run', 'wider.yaml', '--dry-run');
  expect(cells.map(({ stored }) => stored)).toEqual(cells.map(({ shots }) => shots !== 3));
  const before = calm.refs('steps');
  const wider = await calm.json<RunResult>('run', 'wider.yaml');
  expect(calm.refs('steps')).toEqual(expect.arrayContaining(before));
  expect(calm.finished('evaluate')).toBe(2 * 45);
  const scores = (results: Result[]) =>
    results.filter(({ data, shots }) => data === 'desk' && shots !== 3).map(({ bySeed }) => bySeed);
  expect(scores(wider.results)).toEqual(scores(whole.results));
  expect(wider.datasets!.map(({ data }) => data)).toEqual(['desk', 'again']);
  expect((await calm.run('predict', 'latest', 'hello')).stderr).toContain('with --data: "desk", "again"');
  expect((await calm.run('report', '--format', 'markdown')).stdout).toMatch(
    /^## desk\n\n\| shots \| model [^]*\n## again\n/,
  );
});

test('cancelled midway, the work stops, and the report has the seeds that finished', async () => {
  const folder = withGrid({ seeds: 300, augmenter: 'label-names' });
  const command = folder.start('run', 'grid.yaml');
  await until(() => cellsIn(folder) >= 4, command.ended);
  await folder.json('cancel');
  expect((await command.ended).code).toBe(1);
  const { state, cells, results } = await folder.json<Results>('report');
  expect([state, cells]).toEqual(['cancelled', { planned: 600, finished: cellsIn(folder), failed: [] }]);
  expect(results[0]).toMatchObject({ seeds: Math.ceil(cells!.finished / 2), plannedSeeds: 300 });
  expect(results[0].accuracy.sd).toBeGreaterThan(0);
  expect((await folder.run('report')).stdout).toMatch(/svm +none +\d+ of 300 +\d+\.\d ± /);
});

test('a cell that fails is retried and reported while the others finish, resume runs only it, and no key is kept', async () => {
  const augmenter = [{ name: 'lambada-paper', generator: endpoint.url, perClass: 1 }, 'eda'];
  const folder = withGrid({ augmenter }, { TENFOLD_GENERATOR_KEY: 'sk-wombat', TENFOLD_GENERATOR_URL: endpoint.url });
  endpoint.usual = (response) => response.writeHead(503, { 'retry-after': '0.001' }).end();
  const failed = await folder.run('run', 'grid.yaml');
  expect(failed.code).toBe(1);
  expect(failed.stderr).toMatch(/1 cell of 3 failed \(desk: svm with lambada-paper .*status 503/);
  // Three attempts of five tries.
  expect(endpoint.requests.filter(({ prompt }) => prompt === endpoint.requests[0].prompt)).toHaveLength(15);
  expect(await folder.json<Results>('report')).toMatchObject({
    state: 'failed',
    results: [{ augmenter: 'none' }, { augmenter: 'eda' }],
  });

  endpoint.usual = paraphrasing;
  const before = folder.refs('steps');
  const { results } = await folder.json<RunResult>('resume');
  expect(results[1]).toMatchObject({ augmenter: 'lambada-paper', added: 8 });
  expect(folder.refs('steps')).toEqual(expect.arrayContaining(before));
  expect(endpoint.requests.at(-1)!.authorization).toBe('Bearer sk-wombat');
  expect(folder.dump('.tenfold') + failed.stderr).not.toContain('wombat');
});
