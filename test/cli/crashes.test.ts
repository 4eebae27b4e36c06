// What only a real Temporal server can show, on tiny checkpoints. An undisturbed twin runs in this process.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { Options, Results, RunResult, Status } from '../../src/api/index.js';
import { until } from '../support/cli.js';
import { TAGGER_RUN } from '../support/data.js';
import { mockEndpoint, paraphrasing } from '../support/endpoint.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const served = (env = {}) => new Project(scratch(), env).withTemporal();
const cellsIn = (project: Project) => project.refs('cells').length;
/** JSON is YAML too. */
const grid = (options: Options) => ({
  'grid.yaml': JSON.stringify({
    data: { name: 'desk', train: 'train.csv', dev: 'dev.csv', test: 'test.csv' },
    model: 'svm',
    ...options,
  }),
});

test('augment gives the same bytes after kill -9 in fine-tuning and in generation, and after a blob has rotted', async () => {
  const args = [
    'augment',
    'train.csv',
    '--augmenter',
    'distillation',
    '--per-class',
    '500',
    '--generator-epochs',
    '100',
    '--effort',
    'quick',
  ];
  const project = await served();
  await project.crash(args, () => project.finished('writePrompts') === 1 && project.refs('checkpoints').length > 0);
  expect(project.finished('fineTune')).toBe(0);
  await project.crash(args, () => project.finished('generate') > 0);
  expect(project.finished('generate')).toBeLessThan(6);
  await project.crash(args, () => project.finished('generate') === 6);
  expect(project.finished('filter')).toBe(0);
  await project.json(...args);

  const twin = new Project(scratch());
  const { run } = await twin.augment('train.csv', {
    augmenter: ['distillation'],
    perClass: 500,
    generatorEpochs: 100,
    effort: 'quick',
  });
  for (const name of ['train.augmented.csv', 'train.augmented.csv.provenance.json'])
    expect(project.read(name)).toBe(twin.read(name));
  expect(await project.json<Status[]>('runs')).toMatchObject([{ run, state: 'finished' }]);

  const added = twin.runner.computed('filter')[0].result.added as string;
  project.write({ [join('.tenfold/store/blobs', added.slice(0, 2), added)]: '[]' });
  await project.json(...args);
  expect(project.read('train.augmented.csv')).toBe(twin.read('train.augmented.csv'));
});

test('a tagger goes on from its checkpoint after kill -9, to the same weights', async () => {
  const project = await served();
  await project.crash(TAGGER_RUN, () => project.refs('checkpoints').length > 0);
  expect(project.finished('train')).toBe(0);
  const twin = new Project(scratch());
  const whole = await twin.compare('train.conll', {
    dev: 'dev.conll',
    test: 'test.conll',
    model: ['bert-crf'],
    augmenter: ['none'],
  });
  expect(await project.json('resume')).toEqual(whole);
  expect(project.refs('outcomes')).toEqual(twin.refs('outcomes'));
});

test('a grid scores the same beside other samples and after a crash, with one record a cell', async () => {
  const files = grid({ shots: [2, 3], seeds: 3, augmenter: ['label-names', 'eda'], concurrency: 2 });
  const project = (await served()).write(files);
  await project.crash(['run', 'grid.yaml'], () => cellsIn(project) >= 4);
  expect(cellsIn(project)).toBeLessThan(18);
  expect(await project.json('resume')).toEqual(await new Project(scratch()).write(files).compare('grid.yaml'));
  expect(cellsIn(project)).toBe(18);
});

test('cancelled midway, the work stops, and the report has the seeds that finished', async () => {
  const project = (await served()).write(grid({ shots: [3], seeds: 300, augmenter: ['label-names'] }));
  const command = project.start('run', 'grid.yaml');
  await until(() => cellsIn(project) >= 8, command.ended);
  await project.json('cancel');
  expect((await command.ended).code).toBe(1);
  const { state, cells, results } = await project.json<Results>('report');
  expect([state, cells]).toEqual(['cancelled', { planned: 600, finished: cellsIn(project), failed: [] }]);
  expect(results[0]).toMatchObject({ seeds: Math.ceil(cells!.finished / 2), plannedSeeds: 300 });
  expect((await project.run('report')).stdout).toMatch(/svm +none +\d+ of 300 +\d+\.\d ± /);
});

test('a cell that fails is retried and reported while the others finish, resume runs only it, and no key is kept', async () => {
  const endpoint = await mockEndpoint((response) => response.writeHead(503, { 'retry-after': '0.001' }).end());
  try {
    const project = await served({ TENFOLD_GENERATOR_KEY: 'sk-wombat', TENFOLD_GENERATOR_URL: endpoint.url });
    project.write(grid({ augmenter: [{ name: 'lambada-paper', generator: endpoint.url, perClass: 1 }, 'eda'] }));
    const failed = await project.run('run', 'grid.yaml');
    expect(failed.code).toBe(1);
    expect(failed.stderr).toMatch(/1 cell of 3 failed \(desk: svm with lambada-paper .*status 503/);
    // Three attempts of five tries.
    expect(endpoint.requests.filter(({ prompt }) => prompt === endpoint.requests[0].prompt)).toHaveLength(15);
    expect((await project.follow(failed.stderr, 'The other cells finished.')).stdout).toMatch(
      /svm +none [^]*svm +eda /,
    );
    const { run, state } = await project.runner.report();
    expect(state).toBe('failed');

    const cells = project.at(`.tenfold/store/cells/${run}`);
    const times = () => readdirSync(cells).map((name) => statSync(join(cells, name)).mtimeMs);
    const before = times();
    endpoint.usual = paraphrasing;
    expect((await project.follow(failed.stderr, 'To go on')).code).toBe(0);
    expect(times().map((time, i) => time !== before[i])).toEqual([false, true, false]);
    expect((await project.json<RunResult>('report')).results[1]).toMatchObject({
      augmenter: 'lambada-paper',
      added: 3,
    });
    expect(endpoint.requests.at(-1)!.authorization).toBe('Bearer sk-wombat');
    expect(project.dump('.tenfold') + failed.stderr).not.toContain('wombat');
  } finally {
    endpoint.close();
  }
});
