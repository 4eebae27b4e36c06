import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import {
  evaluateModel,
  exportModel,
  loadModel,
  readDataset,
  type ClassPrediction,
  type RunResult,
} from '../../src/api/index.js';
import { loadTokenizer } from '../../src/nn/pretrained/tokenizer.js';
import { releasing } from '../../src/nn/program.js';
import { Folder } from '../support/cli.js';
import { expectClose } from '../support/numbers.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const trained = new Project(scratch());
const TEST = trained.at('test.csv');
/** It has no store and no downloads, and any use of Temporal or the hub would fail. */
const elsewhere = new Folder(scratch(), {
  TENFOLD_CACHE: scratch(),
  TENFOLD_TEMPORAL_BINARY: 'absent',
  HF_ENDPOINT: 'absent:',
});
let report: RunResult;

function padded(rows: number[][]) {
  const width = Math.max(...rows.map(({ length }) => length));
  const tensor = (cell: (id?: number) => number) =>
    new Tensor(
      'int64',
      rows.flatMap((row) => Array.from({ length: width }, (_, i) => cell(row[i]))),
      [rows.length, width],
    );
  return { input_ids: tensor((id) => id ?? 0), attention_mask: tensor((id) => Number(id !== undefined)) };
}

beforeAll(async () => {
  report = await trained.compare('train.csv', { test: TEST, model: ['prototype'], augmenter: ['none'] });
  await trained.json('export', report.run.slice(0, 6), 'model');
  renameSync(join(trained.path, 'model'), join(elsewhere.path, 'model'));
});

test('the run and its exported folder give the labels that were scored', async () => {
  const { predictions } = trained.runner.computed('predict')[0].result;
  const scored = (await trained.store.getJson<ClassPrediction[]>(predictions as string)).map(({ label }) => label);
  const fromRun = await trained.json<ClassPrediction[]>('predict', 'latest', '-i', TEST);
  expect(fromRun.map(({ label }) => label)).toEqual(scored);
  expect(await elsewhere.json('predict', 'model', '-i', TEST)).toEqual(fromRun);
  expect(existsSync(join(elsewhere.path, '.tenfold'))).toBe(false);
});

test('the ONNX files give the probabilities of loadModel', async () => {
  const folder = join(elsewhere.path, 'model');
  const texts = (await readDataset(TEST)).examples.map(({ text }) => text);
  const model = await loadModel(folder);
  const expected = ((await model.predict(texts)) as ClassPrediction[]).flatMap(({ probabilities }) =>
    model.labels.map((label) => probabilities[label]),
  );
  await model.release();

  const tokenizer = loadTokenizer(join(folder, 'encoder'));
  const rows = texts.map((text) => [tokenizer.marks[0], ...tokenizer.encode(text), tokenizer.marks[1]]);
  const whole = await InferenceSession.create(join(folder, 'model.onnx'));
  const head = await InferenceSession.create(join(folder, 'head.onnx'));
  const { probabilities, pooled, nearest } = await whole.run(padded(rows));
  expectClose(probabilities.data as Float32Array, expected, 1e-4);
  expectClose((await head.run({ pooled, nearest })).probabilities.data as Float32Array, expected, 1e-4);
  expect(readFileSync(join(folder, 'model.onnx')).includes('com.microsoft')).toBe(false);
});

test('the model card has the scores and labels, and no text or path', () => {
  const card = elsewhere.read('model/README.md') + elsewhere.read('model/tenfold.json');
  expect(card).toContain(`Accuracy is ${report.results[0].accuracy.mean.toFixed(1)}`);
  expect(card).toContain('- track\\_parcel');
  expect(card).not.toMatch(/shipped|tenfold-test-/);
});

test('stdin is answered line by line, and a blank or doubtful text gets no label', async () => {
  const [{ probability }] = await elsewhere.json<ClassPrediction[]>('predict', 'model', 'where is my parcel');
  const { child, ended } = elsewhere.start('predict', 'model', '--jsonl', '--threshold', String(probability - 1e-4));
  child.stdin.write('where is my parcel\n');
  await once(child.stdout, 'data');
  child.stdin.end('\r\nviolin \u001b[31m lessons');
  const { code, stdout } = await ended;
  expect([code, stdout.includes('\u001b')]).toEqual([0, false]);
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as unknown);
  expect(lines).toMatchObject([
    { line: 1, label: 'track_parcel' },
    { text: '', label: null },
    { line: 3, label: null },
  ]);
});

test('output that is cut short fails its command', () => {
  // The limit on a file's size gives a short write and then an error, as a disk that fills up does.
  const limited = (...args: string[]) =>
    spawnSync(
      'sh',
      ['-c', 'ulimit -f 1; exec "$@" > cut.txt', 'sh', process.execPath, resolve('dist/cli/main.js'), ...args],
      {
        cwd: elsewhere.path,
        encoding: 'utf8',
      },
    );
  for (const args of [['predict', 'model', 'word '.repeat(500)], ['schema']])
    expect(limited(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining('stdout: cannot be written') });
});

test('predict -o writes the lines, and not over an edited file or the model', async () => {
  const predict = (...args: string[]) => elsewhere.run('predict', 'model', 'where is my parcel', '-o', ...args);
  expect(await predict('out.tsv')).toMatchObject({ code: 0, stdout: '' });
  expect(elsewhere.read('out.tsv')).toMatch(/^track_parcel\t[\d.]+\twhere is my parcel\n$/);
  await elsewhere.run('predict', 'model', '=1+1, please', '-o', 'out.csv');
  expect(elsewhere.read('out.csv')).toMatch(/^\w+,[\d.]+,"'=1\+1, please"\n$/);
  elsewhere.write({ 'out.tsv': 'mine' });
  expect((await predict('out.tsv')).stderr).toContain('has changed since');
  expect((await predict('model/tenfold.json', '--force')).stderr).toContain('this is the input');
});

test.each([
  [['predict', 'where is it'], 'neither an exported folder nor a run'],
  [['predict', '.', 'hello'], 'no exported model'],
  [['predict', 'latest', 'hello', '--threshold', '80'], 'from 0 to 1'],
  [['predict', 'latest', '-i', 'absent.txt'], 'absent.txt: no such file'],
  [['export', 'latest', '.'], 'not empty'],
])('%j is refused', async (args, message) => {
  expect(await trained.run(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('a model keeps the names of its columns, for tables and objects', async () => {
  const tickets = new Project(scratch());
  const inColumns = (name: string) =>
    tickets
      .read(name)
      .replace('text,', 'head rest,')
      .replace(/^(\S+) /gm, '$1,');
  tickets.write({ 'a.csv': inColumns('train.csv'), 'b.csv': inColumns('test.csv') });
  await tickets.compare('a.csv', { textColumn: 'head,rest', model: ['svm'], augmenter: ['none'] });
  const folder = tickets.at('model');
  const { settings } = tickets.runner.own;
  await exportModel('latest', folder, { settings });
  expect((await evaluateModel(folder, tickets.at('b.csv'), { settings })).rows).toBe(6);
  await tickets.run('predict', 'model', '-i', 'b.csv', '-o', 'out.csv');
  expect(tickets.read('out.csv')).toMatch(/^head,rest,label,prediction,probability\nwhere,is my order,track_parcel,\w/);

  const inputs = [{ id: 7, rest: 'a refund', head: 'I want' }, { head: null, rest: 'log in' }, { text: 'my parcel' }];
  const texts = ['I want\na refund', 'log in', 'my parcel'];
  await releasing(await loadModel(folder), async (model) => {
    expect(await model.predict(inputs)).toEqual(await model.predict(texts));
    await expect(model.predict([{ title: 'a' }])).rejects.toThrow('an object with "head", "rest"');
  });
});
