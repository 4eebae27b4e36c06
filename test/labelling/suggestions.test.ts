// What labelling finds with the real encoder, on the bundled rows.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { readSettings } from '../../src/base/settings.js';
import { findSuspects, suggestTexts, type LabellingOptions } from '../../src/client/labelling.js';
import { readDataset } from '../../src/formats/dataset.js';
import { Folder } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const table = (name: string) => parse(readFileSync(`examples/${name}`, 'utf8')).slice(1);
const csv = (rows: unknown[][]) => stringify([['text', 'label'], ...rows]);
const ROWS = table('requests.csv');
const POOL = table('requests-test.csv');
const CITIES = ['Oslo', 'Bonn', 'Rome', 'Bern', 'Paris', 'Madrid', 'Lima', 'Cairo'];

let folder: Folder;
let settings: LabellingOptions['settings'];

beforeAll(() => {
  folder = new Folder(scratch());
  settings = readSettings({ ...process.env, TENFOLD_HOME: folder.at('home'), TENFOLD_STORE: '' });
});

test('wrong labels come first, with the right label, and a clean file has few suspects', async () => {
  const flips = new Map([
    ['shipping_cost', 'damaged_parcel'],
    ['change_address', 'shipping_cost'],
    ['damaged_parcel', 'reschedule_delivery'],
  ]);
  const wrong = [...flips.keys()].map((label) => ROWS.findIndex((row) => row[1] === label));
  folder.write({
    'wrong.csv': csv(ROWS.map(([text, label], i) => [text, wrong.includes(i) ? flips.get(label) : label])),
  });
  const { suspects } = await findSuspects(folder.at('wrong.csv'), { settings, count: 6 });
  expect(suspects).toHaveLength(6);
  expect(suspects.map(({ score }) => score)).toEqual(suspects.map(({ score }) => score).sort((a, b) => b - a));
  for (const i of wrong) {
    const [text, suggested] = ROWS[i];
    expect(suspects).toContainEqual({
      id: String(i + 2),
      text,
      label: flips.get(suggested),
      suggested,
      score: expect.any(Number),
    });
  }
  expect((await findSuspects('examples/requests.csv', { settings })).suspects.length).toBeLessThan(ROWS.length / 10);
});

test('one class under two names is named as a pair that cannot be told apart', async () => {
  const rows = POOL.filter(([, label]) => ['shipping_cost', 'damaged_parcel'].includes(label));
  folder.write({
    'split.csv': csv(rows.map(([text, label], i) => [text, label === 'shipping_cost' ? `price_${i % 2}` : label])),
  });
  const { alike } = await findSuspects(folder.at('split.csv'), { settings });
  expect(alike.map(({ labels }) => labels)).toEqual([['price_0', 'price_1']]);
});

test('a mention that was left out is suggested again', async () => {
  const tagged = (text: string, word: string) => ({
    text,
    spans: [{ start: text.indexOf(word), end: text.indexOf(word) + word.length, type: 'city' }],
  });
  const rows = CITIES.flatMap((city) =>
    [`we fly to ${city} today`, `is ${city} far away`, `the train from ${city} is late`].map((text) =>
      tagged(text, city),
    ),
  );
  folder.write({
    'cities.jsonl': rows.map((row, i) => JSON.stringify(i === 3 ? { ...row, spans: [] } : row)).join('\n'),
  });
  const { suspects } = await findSuspects(folder.at('cities.jsonl'), { settings, count: 1 });
  expect(suspects).toMatchObject([{ id: '4', label: [], suggested: rows[3].spans }]);
});

test('the texts to label are harder than most, and a group that fits no class is shown', async () => {
  const weather = CITIES.flatMap((city) => [
    `What is the weather like in ${city} today?`,
    `Will it rain in ${city} today?`,
  ]);
  folder.write({ 'pool.txt': [...POOL.map(([text]) => text), ...weather].join('\n') });
  const options = { settings, unlabelled: folder.at('pool.txt'), output: folder.at('all.csv'), next: 1_000 };
  const { texts, groups } = await suggestTexts('examples/requests.csv', options);
  const truth = new Map(POOL as [string, string][]);
  const onTopic = texts.filter(({ text }) => truth.has(text));
  const accuracy = (some: typeof texts) =>
    some.filter(({ text, suggested }) => truth.get(text) === suggested).length / some.length;
  expect(accuracy(onTopic)).toBeGreaterThan(0.7);
  expect(accuracy(onTopic.slice(0, 25))).toBeLessThan(accuracy(onTopic) - 0.15);
  expect(weather).toEqual(expect.arrayContaining(groups[0]));
  // One or two stand for all of them.
  expect(texts.slice(0, 20).filter(({ text }) => weather.includes(text)).length).toBeLessThanOrEqual(4);
  expect((await readDataset(folder.at('all.csv'))).examples).toHaveLength(truth.size + weather.length);
});
