import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { namesIn } from '../../src/data/example.js';
import { readDataset, type AugmentResult, type RunResult, type SpanPrediction } from '../../src/index.js';
import { SENTENCE_ENCODER } from '../../src/spec/pretrained.js';
import { Folder } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';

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

test("lambada makes valid sentences from the generator's names, the user's names and unlabelled texts, and a tagger learns from them", async () => {
  const sentences = readFileSync(TRAIN, 'utf8').split('\n\n');
  const folder = new Folder(scratch()).write({
    'few.conll': sentences.slice(0, 10).join('\n\n'),
    'dev.conll': sentences.slice(10, 14).join('\n\n'),
    'names.csv': `type,name\n${range(300)
      .map((i) => `ingredient,wombat root ${i}\n`)
      .join('')}`,
    'texts.txt': 'Add the sugar to the bowl.\n',
  });
  const flags = [
    '--augmenter',
    'lambada',
    '--mentions',
    'names.csv',
    '--unlabelled',
    'texts.txt',
    '--encoder',
    SENTENCE_ENCODER,
  ];
  const { written } = await folder.json<AugmentResult>('augment', 'few.conll', ...flags);
  const { examples, problems } = await readDataset(resolve(folder.path, 'few.augmented.conll'));
  const own = examples.slice(0, 10);
  const added = examples.slice(10);
  expect([added.length, problems]).toMatchObject([written, [{ kind: 'added-row' }]]);
  expect(own.flatMap(namesIn)).toEqual(expect.arrayContaining(added.flatMap(namesIn)));
  const mentions = added.flatMap(({ text, spans }) => spans!.map(({ start, end }) => text.slice(start, end)));
  expect(mentions).toContainEqual(expect.stringMatching(/^wombat root \d+$/));
  expect(
    mentions.filter((name) => !name.includes('wombat') && !own.some(({ text }) => text.includes(name))).length,
  ).toBeGreaterThan(10);
  expect(added.at(-1)).toMatchObject({ text: 'Add the sugar to the bowl .', origin: 'unlabelled-data' });

  const { results } = await folder.json<RunResult>(
    'run',
    'few.conll',
    '--dev',
    'dev.conll',
    '--test',
    TEST,
    '--model',
    'bilstm-crf',
    ...flags,
  );
  expect([results[1].added, folder.finished('filterSentences')]).toEqual([written, 1]);
  expect(results[1].f1.mean).toBeGreaterThan(40);
});

test('a tagger finishes its training after kill -9, and predicts', async () => {
  const encoder = ['--encoder', SENTENCE_ENCODER];
  const args = ['run', TRAIN, '--test', TEST, '--augmenter', 'none', ...encoder];
  const folder = new Folder(scratch());
  await folder.crash(args, () => folder.refs('checkpoints').length > 0);
  expect(folder.finished('train')).toBe(0);
  const resumed = await folder.json<RunResult>('resume');
  expect(resumed.results[0]).toMatchObject({ model: 'bert-crf', augmenter: 'none' });
  expect(resumed.results[0].f1.mean).toBeGreaterThan(60);

  await folder.json('export', 'latest', 'tagger');
  const text = '🙂 Add 2 cups of flour and bake for 20 minutes.';
  const [{ spans }] = await folder.json<SpanPrediction[]>('predict', 'tagger', text);
  expect(spans.map(({ start, end }) => [...text].slice(start, end).join(''))).toEqual(spans.map((span) => span.text));
  expect(spans).toContainEqual(expect.objectContaining({ text: 'flour', type: 'ingredient' }));
  const threshold = Math.min(...spans.map(({ probability }) => probability)) + 1e-9;
  expect(
    (await folder.json<SpanPrediction[]>('predict', 'tagger', text, '--threshold', String(threshold)))[0].spans,
  ).toHaveLength(spans.length - 1);
  expect((await folder.run('predict', resumed.run, text)).stdout).toContain(' of [flour](ingredient) and ');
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
  expect([0.1, 0.3, 0.5, 0.7]).toContain(results[1].settings![0].p);
  expect(folder.finished('scoreF1')).toBeGreaterThan(0);
});
