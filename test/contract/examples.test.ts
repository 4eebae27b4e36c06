// A new augmenter, or a new model, is one folder and one line of its table.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from '@jest/globals';
import { transformFileSync } from '@swc/core';
import { Ajv } from 'ajv';
import type { DryRun, Options, RunResult } from '../../src/api/index.js';
import { checkedOptions } from '../../src/runs/options/index.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';
import { RECORDINGS } from './recordings.js';

const scratch = scratchFolders();
const copy = scratch();
const project = new Project(scratch(), {}, join(copy, 'dist/cli/main.js'));
const node = (...args: string[]) =>
  execFileSync(process.execPath, args, { cwd: copy, encoding: 'utf8', stdio: 'pipe' });

function compile(from: string, to: string): void {
  for (const name of readdirSync(from, { recursive: true, encoding: 'utf8' }).filter((each) => each.endsWith('.ts'))) {
    const target = join(copy, to, name.replace(/ts$/, 'js'));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, transformFileSync(join(from, name), { jsc: { target: 'es2023' } }).code);
  }
}

beforeAll(() => {
  for (const part of ['dist', 'templates', 'package.json', RECORDINGS])
    cpSync(part, join(copy, part), { recursive: true });
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
  compile('test/examples', 'dist');
  appendFileSync(join(copy, 'dist/augmenters/table.js'), "export { polite } from './polite/entry.js';\n");
  appendFileSync(join(copy, 'dist/models/table.js'), "export { centroid } from './centroid/entry.js';\n");
  const bundler = JSON.stringify(pathToFileURL('infra/bundle.js'));
  node(
    '--input-type=module',
    '-e',
    `await (await import(${bundler})).bundleWorkflows(process.cwd() + '/dist/workflows')`,
  );
});

const RUN = 'run train.csv --dev dev.csv --test test.csv --model centroid --augmenter polite'.split(' ');

test('each gets its flag, its help and its validation', async () => {
  const { stdout } = await project.run('run', '--help');
  for (const line of [
    /--courtesy <word> +what polite adds/,
    /--scale <n>/,
    /polite +short rows/,
    /centroid +the nearest/,
  ])
    expect(stdout).toMatch(line);
  expect((await project.run(...RUN, '--scale', '0')).stderr).toContain('--scale must be a whole number');
  expect((await project.run('run', 'train.csv', '--courtesy', 'ta')).stderr).toContain('--courtesy is only for polite');
});

test("each is in the grid's schema, and in a dry run", async () => {
  const grid = {
    data: { train: 'train.csv', dev: 'dev.csv', test: 'test.csv' },
    model: { name: 'centroid', scale: 5 },
    augmenter: { name: 'polite', courtesy: ['thanks', 'cheers'] },
  };
  const isValid = new Ajv({ strict: false }).compile(await project.json<object>('schema'));
  expect([isValid(grid), isValid({ ...grid, scale: 0 })]).toEqual([true, false]);
  project.write({ 'grid.yaml': JSON.stringify(grid) });
  expect((await project.json<DryRun>('run', 'grid.yaml', '--dry-run')).steps).toEqual(
    expect.arrayContaining([
      { step: 'pickShort', count: 1, shared: 1, stored: 0 },
      { step: 'addCourtesy', count: 2, shared: 0, stored: 0 },
    ]),
  );
});

test('they run on Temporal with their options, and the model predicts', async () => {
  await project.withTemporal();
  const { results } = await project.json<RunResult>(...RUN, '--courtesy', 'cheers', '--scale', '1');
  expect(results[1]).toMatchObject({ model: 'centroid', augmenter: 'polite', added: 6 });
  expect(project.dump('.tenfold/store/blobs')).toContain('track my order cheers');
  const [answer] = await project.json<{ label: string; probability: number }[]>(
    'predict',
    'latest',
    'please refund me',
  );
  expect([answer.label, answer.probability < 0.6]).toEqual(['refund', true]);
});

test('they are held to the contract, and a change is recorded only with a new version', () => {
  symlinkSync(join(copy, 'dist'), join(copy, 'src'));
  for (const folder of ['test/support', 'test/contract']) compile(folder, folder);
  const record = (...words: string[]) => node('test/contract/record.js', ...words);
  const edit = (file: string, from: string, to: string) =>
    writeFileSync(join(copy, file), readFileSync(join(copy, file), 'utf8').replace(from, to));
  expect(record('polite', 'centroid')).toMatch(/recorded +model centroid.*\nrecorded +augmenter polite/);

  edit('dist/augmenters/polite/steps.js', '< 18', '< 17');
  expect(() => record('polite')).toThrow('raise the version');
  edit('dist/augmenters/polite/entry.js', 'version: 1', 'version: 2');
  expect(record('polite')).toMatch(/^recorded/);
});

test('a name that no table has does not compile, and is refused', () => {
  // @ts-expect-error The type check in `npm run lint` fails if this compiles.
  const options: Options = { augmenter: ['polite'] };
  expect(() => checkedOptions('run', options)).toThrow('--augmenter has no "polite"');
});
