import { expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { readSettings } from '../../src/base/settings.js';
import { textKey, type Example } from '../../src/data/example.js';
import { isListed } from '../../src/data/review.js';
import { drawShots, makeFolds, seenInTrain } from '../../src/data/splits.js';
import { storedHashesOf, textHash } from '../../src/data/text-hash.js';
import { checkDatasets } from '../../src/formats/check.js';
import { PLANNERS } from '../../src/runs/planning/plan-data.js';
import { isReserved, reserveRows } from '../../src/runs/planning/reserved-rows.js';
import { reject, rejectedFor, restore } from '../../src/runs/reviews.js';
import { openStore } from '../../src/store/open-store.js';
import { labelled } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';
import { jsonLines, read } from './files.js';

const scratch = scratchFolders();

test.each([
  ['Where is my parcel?', 'where is my  parcel', '"Where, is my parcel" ...', 'Where is my parcel ?'],
  ["I don't know", 'i don’t know.', 'I dont know'],
  ['你好，世界。', '你好世界'],
  ['C++ in 2020.', 'c + + in 2020'],
  ['love it ❤️', 'Love it! ❤'],
])('%s has other spellings', (...texts) => {
  expect(new Set(texts.map(textKey)).size).toBe(1);
});

test('marks that change the meaning tell texts apart', () => {
  const texts = 'C|C++|C#|1.5|15|1 5|1/5|1:5|-15|.15|$15|15%|?|!|...|😀|😡|ok|ok 😀|ok 😡|ok :)|ok :('.split('|');
  expect(new Set(texts.map(textKey)).size).toBe(texts.length);
});

test('check, the test file, dev and the unlabelled texts agree on what is the same', async () => {
  const train = await read('a.csv', 'text,label\nWhere is my parcel?,a\nI want a refund.,b\n');
  const held = await read('b.csv', 'text,label\nwhere is my parcel,a\nCancel it!,b\n');
  expect(checkDatasets({ train, test: held }).problems.map(({ kind }) => kind)).toContain('train-test-overlap');
  expect(seenInTrain(train.examples, held.examples)).toEqual([true, false]);
  const dev = labelled([['b', ['cancel it', 'stop']]]);
  const unlabelled = ['i want a refund', 'cancel it...', 'Stop!', 'hello', 'Hello?'];
  const files = { train: train.examples, test: held.examples, dev, unlabelled };
  const { samples } = PLANNERS.run.draw('classification', files, {}, { choosing: false, classRows: [] });
  expect(samples).toMatchObject([{ dev: [{ text: 'stop' }], unlabelled: ['hello'] }]);
});

test('the hashes in stores of release 0.3.0 keep their meaning', () => {
  expect(storedHashesOf('Where is my parcel?')).toContain('c34ddb857c34aefae3edbd89');
  expect(range(20).filter((i) => isReserved('desk', `Is it ${i}?`))).toEqual([3, 12, 13, 17, 19]);
});

test('a rejection holds for other spellings, as does one of release 0.3.0', async () => {
  const store = openStore(readSettings({ TENFOLD_HOME: scratch() }));
  const rows = labelled([['a', ['Well, is it here?', 'well is it... here!', 'is it here']]]);
  await reject(store, rows[0]);
  const rejected = new Set(await rejectedFor(store, rows));
  expect(rows.map(({ text }) => isListed(rejected, text))).toEqual([true, true, false]);
  await restore(store, rows[1], rows);
  expect(await rejectedFor(store, rows)).toEqual([]);
  const old = new Set([textHash('Well, is it here?'), textHash('?')]);
  const texts = ['Well, is it here?', 'well, is it here', '?', '!'];
  expect(texts.map((text) => isListed(old, text))).toEqual([true, true, true, false]);
});

test('a reserved text is reserved in every spelling, and no class is reserved whole', () => {
  const texts = range(40).flatMap((i) => [`Is it ${i}?`, `is it ${i}`]);
  const rare = range(40).find((i) => isReserved('desk', `rare ${i}`));
  const rows = labelled([
    ['common', texts],
    ['rare', [`rare ${rare}`]],
  ]);
  const { train, test } = reserveRows('desk', rows, () => {});
  expect(seenInTrain(train, test)).not.toContain(true);
  expect(train.filter(({ text }) => isReserved('desk', text))).toMatchObject([{ label: 'rare' }]);
});

const sentences = (document: number) => range(6).map((i) => `Anna${document} wrote ${'very '.repeat(70)}much${i}.`);
const conllu = (sentence: string) => `1\t${sentence}\t_\t_\t_\t_\t_\t_\t_\tNE=B-PER\n\n`;
const FILES: Record<string, (document: number) => string> = {
  'a.conll': (i) =>
    `-DOCSTART-\tO\n\n${sentences(i)
      .map((each) => `${each}\tB-PER\n\n`)
      .join('')}`,
  'a.conllu': (i) => `# newdoc id = ${i}\n${sentences(i).map(conllu).join('')}`,
  'a.jsonl': (i) => `${jsonLines({ text: sentences(i).join(' '), spans: [{ start: 0, end: 4, label: 'PER' }] })}\n`,
};

test.each(Object.keys(FILES))('the documents of %s stay whole, unless they are too few', async (name) => {
  const { examples } = await read(name, range(20).map(FILES[name]).join(''));
  const writers = (rows: Example[]) => rows.map(({ text }) => text.split(' ')[0]);
  const shots = drawShots(examples, 'ner', 25, 1);
  const reserved = reserveRows('desk', examples, () => {});
  const splits = [
    ...makeFolds(examples, 'ner', 3, 1),
    { train: shots.train, held: shots.rest },
    { train: reserved.train, held: reserved.test },
  ];
  expect([examples.length, shots.train.length]).toEqual([120, 25]);
  for (const { train, held } of splits) {
    expect(held.length).toBeGreaterThan(5);
    expect(writers(held).filter((writer) => writers(train).includes(writer))).toEqual([]);
  }
  expect(drawShots(examples, 'ner', 70, 1).train).toEqual(expect.arrayContaining(shots.train));
  expect(drawShots(examples.slice(0, 12), 'ner', 4, 1).rest).toHaveLength(8);
});
