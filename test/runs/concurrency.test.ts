import { expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { concurrencyOf } from '../../src/runs/concurrency.js';
import type { Options } from '../../src/runs/options/index.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const GB = 2 ** 30;
const LAPTOP = { cores: 8, bytes: 16 * GB };

test.each<[string, Options, typeof LAPTOP, number]>([
  ['folds on a laptop', {}, LAPTOP, 4],
  ['folds on two cores', {}, { ...LAPTOP, cores: 2 }, 2],
  ['folds in little memory', {}, { ...LAPTOP, bytes: 2 * GB }, 1],
  ['the two members of one model', { dev: 'dev.csv' }, LAPTOP, 2],
  ['a model with no network', { model: ['svm'] }, LAPTOP, 1],
  ['a local writer', { augmenter: ['lambada'] }, LAPTOP, 1],
  ['a number that was asked for', { concurrency: 6 }, LAPTOP, 6],
])('train works on so many steps at once for %s', async (_, options, machine, steps) => {
  const project = new Project(scratch());
  const record = await project.runner.plan('train', project.at('train.csv'), project.placed(options));
  expect(concurrencyOf(record, readSettings({}), machine)).toBe(steps);
});
