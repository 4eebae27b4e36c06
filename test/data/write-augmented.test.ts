import { link, readFile, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { convertDataset } from '../../src/formats/convert.js';
import { readDataset } from '../../src/formats/dataset.js';
import { planOutput } from '../../src/formats/output/write-augmented.js';
import { augment, jsonLines, labelled, read, save, scratch } from './files.js';

const TABLE = 'id;label;text\r\n7;-1;bad day\r\n8;1;good day';
const COPIES = [
  { ...labelled('awful day', '-1'), source: '2', score: 0.75 },
  { ...labelled('fine; day', '1'), source: '3' },
];

test('two rows with one copy each give four rows, and each new one names its source', async () => {
  const out = await augment(await read('my.data.csv', TABLE), COPIES);
  expect(out.path).toMatch(/my\.data\.augmented\.csv$/);
  expect(out.text).toBe(`${TABLE}\r\n;-1;awful day\r\n;1;"fine; day"\r\n`);
  expect(JSON.parse(await readFile(out.provenancePath, 'utf8'))).toEqual({
    version: 1,
    rows: COPIES.map(({ id, ...row }) => row),
  });
});

test('added rows are known after sorting, deleting, relabelling, augmenting again and converting', async () => {
  const { path } = await augment(await read('a.csv', TABLE), COPIES);
  await writeFile(path, 'text,label\nawful day,1\ngood day,1\nmy own,-1\n');
  const again = await augment(await readDataset(path), [{ ...labelled('sad day', '-1'), origin: 'eda' }]);
  const converted = await convertDataset(await readDataset(again.path), scratch('b.jsonl'));
  expect((await readDataset(converted.path)).examples.map(({ origin }) => origin)).toEqual([
    'lambada',
    'user',
    'user',
    'eda',
  ]);
});

test('no added cell can run as a formula, and labels are not altered', async () => {
  const texts = ['=SUM(A1)', '+1 more', '-2', '@home', ' =1', 'a,=1'];
  const out = await augment(await read('a.csv', `${TABLE}\r\n9;=cmd();x y`), [
    ...texts.map((text) => labelled(text, '-1')),
    labelled('z', '=cmd()'),
  ]);
  expect(out.text.split('\r\n').slice(4, -1)).toEqual([
    ";-1;'=SUM(A1)",
    ";-1;'+1 more",
    ";-1;'-2",
    ";-1;'@home",
    ";-1;' =1",
    ';-1;"a,=1"',
  ]);
  expect(out.notes).toEqual(['Left out 1 row because a spreadsheet would run the label as a formula.']);
});

test('rows are written in the encoding of the file, or left out', async () => {
  const added = [labelled('café', '1'), labelled('汉', '1')];
  const latin = await augment(await read('a.csv', TABLE, { encoding: 'latin1' }), added);
  expect(latin.bytes).toEqual(Buffer.from(`${TABLE}\r\n;1;café\r\n`, 'latin1'));
  expect(latin.notes).toEqual([expect.stringMatching(/^Left out 1 row .*windows-1252/)]);
  const json = (rows: string): Buffer => Buffer.from(`\ufeff[{"text": "é", "label": "1"}${rows}]`, 'utf16le');
  expect((await augment(await read('a.json', json('')), added.slice(1))).bytes).toEqual(
    json(',{"text": "汉", "label": "1"}'),
  );
});

test('a padded label is written as the file spells it', async () => {
  expect((await augment(await read('a.csv', 'text, label\nhi, greet\n'), [labelled('hey', 'greet')])).text).toMatch(
    /\nhey, greet\n$/,
  );
});

test("copies of a row, and the user's personal data, are left out", async () => {
  const dataset = await read('a.csv', 'text,label\ncall 212-867-5309,a\n');
  const out = await augment(dataset, [labelled('Call  212-867-5309', 'a'), labelled('ring (212) 867 5309', 'a')]);
  expect(out).toMatchObject({
    written: 0,
    notes: [expect.stringContaining('already'), expect.stringContaining('personal data')],
  });
});

test('the input is never the output', async () => {
  const dataset = await read('a.csv', TABLE);
  const beside = (name: string): string => join(dirname(dataset.path), name);
  await link(dataset.path, beside('hard.csv'));
  await symlink(dataset.path, beside('soft.csv'));
  for (const name of ['a.csv', 'A.CSV', 'hard.csv', 'soft.csv'])
    await expect(planOutput(dataset, beside(name))).rejects.toThrow('this is the input');
  await expect(planOutput(dataset, beside('a.csv/b.csv'))).rejects.toThrow('is no folder');
  await expect(planOutput(dataset, dirname(dataset.path))).rejects.toThrow('the output is a file');
  await expect(planOutput(dataset, beside('b.xlsx'))).rejects.toThrow('written as csv, not xlsx');
});

test('brat gives JSON Lines, and says so', async () => {
  const path = save('a.ann', 'T1\tcity 0 4\tBonn\n');
  save('a.txt', 'Bonn', path);
  const dataset = await readDataset(path);
  expect(await augment(dataset, [])).toMatchObject({
    path: expect.stringMatching(/a\.augmented\.jsonl$/),
    notes: [expect.stringContaining('JSON Lines')],
  });
  await expect(planOutput(dataset, path.replace(/ann$/, 'txt'))).rejects.toThrow('this is the input');
});

test('convert says what the other format cannot hold', async () => {
  const dataset = await read('a.jsonl', jsonLines({ text: 'a', labels: ['x', 'y'] }, { text: 'b', labels: ['x'] }));
  expect(await convertDataset(dataset, scratch('b.label'))).toMatchObject({
    written: 1,
    notes: [expect.stringContaining('one label a row')],
  });
  expect(await convertDataset(dataset, scratch('b.txt'), 'fasttext')).toMatchObject({ written: 2, notes: [] });
  await expect(convertDataset(dataset, scratch('b.conll'))).rejects.toThrow('conll holds entities');
  await expect(convertDataset(dataset, scratch('b.txt'))).rejects.toThrow('--to');
});
