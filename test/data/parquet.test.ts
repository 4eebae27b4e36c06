// The files in test/fixtures/parquet were written by pyarrow 27, pandas and datasets 5.
import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { parquetReadObjects } from 'hyparquet';
import { readDataset } from '../../src/formats/dataset.js';
import { withoutRows } from '../../src/formats/without-rows.js';
import { augment, labelled, mentions, pairs, read, tagged } from './files.js';

const fixture = async (name: string) =>
  read('a.parquet', await readFile(new URL(`../fixtures/parquet/${name}.parquet`, import.meta.url)));
const rowsIn = (bytes: Uint8Array) => parquetReadObjects({ file: new Uint8Array(bytes).buffer, utf8: false });

test.each(['datasets-tags', 'datasets-spans'])('%s gives entities, and takes more', async (name) => {
  const out = await augment(await fixture(name), [tagged('to [Cape Town](city)')]);
  expect(mentions(await readDataset(out.path))).toEqual(['Bonn/city', 'Anna/name', 'New York/city', 'Cape Town/city']);
});

test('a ClassLabel is read as its name and written as its number', async () => {
  const labels = await fixture('datasets-labels');
  expect(labels.file.rows.map((row) => row.labels)).toEqual([['greet', 'travel'], [], ['travel']]);
  const out = await augment(await fixture('datasets-tags'), [tagged('to [Oslo](city)'), tagged('[Anna Lind](name)')]);
  expect((await rowsIn(out.bytes)).slice(3)).toMatchObject([{ tokens: ['to', 'Oslo'], ner_tags: [0n, 1n] }]);
  expect(out.notes).toEqual(['Left out 1 row because a label or tag has no number in the file.']);
});

test('other columns outlast adding and taking out rows', async () => {
  const dataset = await fixture('pandas-zstd');
  const out = await augment(await withoutRows(dataset, [dataset.file.rows[1]], {}), [labelled('hi', 'greet')]);
  expect(pairs(await readDataset(out.path)).map(([text]) => text)).toEqual([
    'fly to Bonn',
    'a train to New York',
    'hi',
  ]);
  expect((await rowsIn(out.bytes))[0]).toMatchObject({
    f: 1.5,
    b: new Uint8Array([255, 0]),
    day: new Date('2020-01-02'),
  });
});

test.each([
  ['4-gb-dictionary', 'once unpacked'],
  ['2-gb-delta', 'once unpacked'],
  ['long-list', 'limit of 20,000,000 values'],
])('%s is refused', async (name, message) => {
  await expect(fixture(name)).rejects.toThrow(message);
});

test('a Git LFS pointer is named as one', async () => {
  await expect(read('a.parquet', 'version https://git-lfs.github.com/spec/v1\n')).rejects.toThrow('git lfs pull');
});
