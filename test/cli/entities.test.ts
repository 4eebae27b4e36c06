import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { tuningGrid } from '../../src/spec/augmenters.js';
import type { AugmentResult, RunResult, SpanPrediction } from '../../src/index.js';
import { Folder } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';
import { readFileSync, writeFileSync } from 'node:fs';

const scratch = scratchFolders();
const [TRAIN, TEST] = ['recipes.conll', 'recipes-test.conll'].map((name) => resolve('examples', name));

test('augment adds tagged sentences to a CoNLL file', async () => {
  const folder = new Folder(scratch());
  const { written } = await folder.json<AugmentResult>(
    'augment',
    TRAIN,
    '--augmenter',
    'mr',
    '--copies',
    '2',
    '-o',
    'more.conll',
  );
  expect(written).toBeGreaterThan(80);
  expect(folder.read('more.conll').startsWith(readFileSync(TRAIN, 'utf8'))).toBe(true);
  expect(await folder.json('check', 'more.conll')).toMatchObject({ task: 'ner', examples: 60 + written });
});

test('kill -9 during tagger training resumes from a checkpoint to the same scores, and the tagger predicts', async () => {
  const encoder = ['--encoder', 'sentence-transformers/all-MiniLM-L6-v2'];
  const args = ['run', TRAIN, '--test', TEST, '--augmenter', 'none', ...encoder];
  const [calm, crashed] = [new Folder(scratch()), new Folder(scratch())];
  const expected = await calm.json<RunResult>(...args);
  expect(expected.results[0]).toMatchObject({ model: 'bert-crf', augmenter: 'none' });
  expect(expected.results[0].f1.mean).toBeGreaterThan(60);
  await crashed.crash(args, () => crashed.refs('checkpoints').length > 0);
  expect(crashed.finished('train')).toBe(0);
  expect(await crashed.json('resume')).toEqual(expected);

  await calm.json('export', 'latest', 'tagger');
  const text = '🙂 Add 2 cups of flour and bake for 20 minutes.';
  const [{ spans }] = await calm.json<SpanPrediction[]>('predict', 'tagger', text);
  expect(spans.map(({ start, end }) => [...text].slice(start, end).join(''))).toEqual(spans.map((span) => span.text));
  expect(spans).toContainEqual(expect.objectContaining({ text: 'flour', type: 'ingredient' }));
  const threshold = Math.min(...spans.map(({ probability }) => probability)) + 1e-9;
  expect(
    (await calm.json<SpanPrediction[]>('predict', 'tagger', text, '--threshold', String(threshold)))[0].spans,
  ).toHaveLength(spans.length - 1);
  expect((await calm.run('predict', expected.run, text)).stdout).toContain(' of [flour](ingredient) and ');
});

test('--tune tries the grid on dev, scores one setting on test, and keeps only that model', async () => {
  const folder = new Folder(scratch());
  const sentences = (...cities: string[]) => cities.map((city) => `to\tO\n${city}\tB-city\n\n`).join('');
  const files = {
    'train.conll': sentences('Bonn', 'Oslo'),
    'dev.conll': sentences('Rome'),
    'test.conll': sentences('Bern'),
  };
  for (const [name, content] of Object.entries({ ...files, 'glove.txt': 'to 1 0\nbonn 0 1\n' }))
    writeFileSync(resolve(folder.path, name), content);
  const flags = ['--model', 'bilstm-crf', '--vectors', 'glove.txt', '--augmenter', 'all', '--tune'];
  const { results } = await folder.json<RunResult>(
    'run',
    'train.conll',
    '--dev',
    'dev.conll',
    '--test',
    'test.conll',
    ...flags,
  );
  expect(tuningGrid('all')).toContainEqual(results[1].settings![0]);
  expect([folder.finished('evaluate'), folder.finished('train')]).toEqual([tuningGrid('all').length + 3, 2]);
});
