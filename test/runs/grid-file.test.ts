import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { gridJsonSchema } from '../../src/runs/options/grid.js';
import type { Options } from '../../src/runs/options/index.js';
import { readGrid } from '../../src/runs/planning/grid-file.js';
import { expand } from '../../src/models/variants.js';
import { scratchFolders } from '../support/scratch.js';

const folder = scratchFolders()();
const isValid = new Ajv().compile(gridJsonSchema());

function read(yaml: string, flags: Options = {}) {
  writeFileSync(join(folder, 'grid.yaml'), yaml);
  return readGrid(join(folder, 'grid.yaml'), flags);
}

test("paths start at the grid's folder, and flags outrank a data set's options, which outrank the grid's", async () => {
  const yaml = `\ufeffdata:\r\n  - atis/train.csv\r\n  - { train: b.csv, seed: 2, seeds: 2 }\r\nseed: 1\r\nseeds: 1\r\nshots: [5, all]\r\ntest: t.csv\r\ntune: true\r\n`;
  const shared = { seeds: 3, shots: [5, 'all'], test: join(folder, 't.csv'), tune: true };
  expect((await read(yaml, { seeds: 3 }))!.inputs).toEqual([
    { name: 'atis', file: join(folder, 'atis/train.csv'), options: { ...shared, seed: 1 } },
    { name: 'b', file: join(folder, 'b.csv'), options: { ...shared, seed: 2 } },
  ]);
  expect(isValid(parse(yaml))).toBe(true);
});

test('an entry gives every combination of its settings', async () => {
  const [{ options }] = (await read('data: a.csv\naugmenter: { name: all, p: [0.1, 0.3], copies: 2 }'))!.inputs;
  expect(options.augmenter!.flatMap(expand)).toEqual(
    [0.1, 0.3].map((p) => ({ name: 'all', variant: { p, copies: 2 } })),
  );
});

test.each([
  ['data: a.csv\n\naugmentor: eda', ':3: "augmentor" is not a key here; did you mean augmenter?'],
  ['data: a.csv\nper-class: 3', ':2: "per-class" is not a key here; did you mean perClass?'],
  ['dat: a.csv', ':1: "dat" is not a key here; did you mean data?'],
  ['data:\n  - train: a.csv\n    tset: b.csv', ':3: "tset" is not a key here; did you mean test?'],
  [
    'data: a.csv\naugmenter:\n  - eda\n  - name: all\n    copys: 2',
    ':5: "copys" is not a key here; did you mean copies?',
  ],
  ['data: a.csv\nmodel:\n  - svm\n  - bret', ':4: model has no "bret"; choose from bert'],
  ['data: a.csv\naugmenter:\n  name: eda\n  p:\n    - 0.1\n    - 7', ':6: p must be a number from 0 to 1'],
  ['data: a.csv\nshots: [5, 0]', ':2: shots must be a whole number'],
  ['data:\n  - test: b.csv', ':2: train is missing'],
  ['model: svm', ':1: data needs a training file'],
])('%j gets its line, and an editor marks it too', async (yaml, message) => {
  await expect(read(yaml)).rejects.toThrow(`grid.yaml${message}`);
  expect(isValid(parse(yaml))).toBe(false);
});

test.each([
  ['data: a.csv\nseeds: 1\nseeds: 2', ':3: "seeds" is given twice'],
  ['data:\n  - x/a.csv\n  - y/a.csv', ':3: two data sets are called "a"'],
  ['data: [a.csv\nseeds: 1', ':2: this is not valid YAML'],
])('%j is refused', async (yaml, message) => {
  await expect(read(yaml)).rejects.toThrow(`grid.yaml${message}`);
});

test('Rasa data is no grid', async () => {
  expect(await readGrid('test/fixtures/formats/nlu.yml', {})).toBeUndefined();
  expect(await read('{ nlu: [] }')).toBeUndefined();
});

test.each(readdirSync('examples').filter((name) => name.endsWith('.yaml')))('the example %s is valid', async (name) => {
  const path = join('examples', name);
  expect((await readGrid(path, {}))!.inputs.length).toBeGreaterThan(0);
  expect(isValid(parse(readFileSync(path, 'utf8')))).toBe(true);
});
