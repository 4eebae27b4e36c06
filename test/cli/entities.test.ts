import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { namesIn } from '../../src/data/example.js';
import { readDataset, readSettings, type AugmentResult, type SpanPrediction } from '../../src/api/index.js';
import { SENTENCE_ENCODER } from '../../src/base/pretrained.js';
import { Folder } from '../support/cli.js';
import { Runner } from '../support/runner.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const TRAIN = resolve('examples/recipes.conll');
const TEST = resolve('examples/recipes-test.conll');

test("lambada makes valid sentences from the generator's names, the user's names and unlabelled texts", async () => {
  const sentences = readFileSync(TRAIN, 'utf8').split('\n\n');
  const folder = new Folder(scratch()).write({
    'few.conll': sentences.slice(0, 10).join('\n\n'),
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
});

test('a tagger on a pretrained encoder learns the example, and predicts from its export', async () => {
  const folder = new Folder(scratch());
  const runner = new Runner(readSettings({ ...process.env, TENFOLD_HOME: folder.at('.tenfold') }));
  const { run, results } = await runner.run(TRAIN, {
    test: TEST,
    shots: [50],
    model: ['bert-crf'],
    augmenter: ['none'],
    encoder: SENTENCE_ENCODER,
  });
  expect(results[0].f1.mean).toBeGreaterThan(60);

  await folder.json('export', 'latest', 'tagger');
  const text = '🙂 Add 2 cups of flour and bake for 20 minutes.';
  const [{ spans }] = await folder.json<SpanPrediction[]>('predict', 'tagger', text);
  expect(spans.map(({ start, end }) => [...text].slice(start, end).join(''))).toEqual(spans.map((span) => span.text));
  expect(spans).toContainEqual(expect.objectContaining({ text: 'flour', type: 'ingredient' }));
  const threshold = Math.min(...spans.map(({ probability }) => probability)) + 1e-9;
  expect(
    (await folder.json<SpanPrediction[]>('predict', 'tagger', text, '--threshold', String(threshold)))[0].spans,
  ).toHaveLength(spans.length - 1);
  expect((await folder.run('predict', run, text)).stdout).toContain(' of [flour](ingredient) and ');
});
