import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { Results, RunResult, Status } from '../../src/index.js';
import { Folder } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

test('what release 0.1 stored opens, and its unfinished run finishes', async () => {
  const folder = new Folder(scratch());
  cpSync('test/fixtures/release-0.1/store', join(folder.path, '.tenfold', 'store'), { recursive: true });
  cpSync('test/fixtures/release-0.1/rows.csv', join(folder.path, 'rows.csv'));
  const [unfinished, augmented, finished] = await folder.json<Status[]>('runs');
  expect([unfinished, augmented, finished].map(({ state }) => state)).toEqual(['interrupted', 'finished', 'finished']);

  expect((await folder.json<Results>('report', finished.run)).results).toMatchObject([
    { augmenter: 'none' },
    { added: 2 },
  ]);
  expect((await folder.run('status', finished.run)).stdout).toContain('Best: svm with none, chosen on the dev file.');
  expect((await folder.run('predict', finished.run, 'hello')).stderr).toContain(
    'release 0.1.0, which handed over no model',
  );
  await folder.json('resume', augmented.run);
  expect(folder.read('rows.augmented.csv')).toContain('track parcel,track_parcel');
  expect((await folder.json<RunResult>('resume', unfinished.run)).results).toMatchObject([
    { augmenter: 'none' },
    { augmenter: 'lambada-paper' },
  ]);
});

test('what release 0.2 stored opens, finishes, predicts, and outlasts gc', async () => {
  const folder = new Folder(scratch());
  cpSync('test/fixtures/release-0.2/store', join(folder.path, '.tenfold', 'store'), { recursive: true });
  const [unfinished, finished] = await folder.json<Status[]>('runs');
  expect([unfinished.state, finished.state]).toEqual(['interrupted', 'finished']);
  expect(await folder.json('gc', '--yes')).toMatchObject({ removed: true });
  expect(await folder.json('status', finished.run)).toEqual(finished);
  await folder.json('models', 'add', 'desk', finished.run);
  expect(await folder.json('predict', 'desk@production', 'refund me')).toMatchObject([{ label: 'refund' }]);
  await folder.json('report', finished.run, '--html', 'old.html');
  expect(folder.read('old.html')).toContain('Mistakes of svm with label-names');
  expect((await folder.json<RunResult>('resume')).results).toMatchObject([{ augmenter: 'none' }, { augmenter: 'eda' }]);
});
