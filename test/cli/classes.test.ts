import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { AugmentResult, RunResult, Status } from '../../src/index.js';
import { Folder, processes } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

const TABLE = [
  'id;Text;Label',
  ...[
    ['where is my parcel', 'has my package shipped', 'track my order', 'write to zq.wombat@post.test when it ships'],
    ['I want my money back', 'please refund me', 'can I get a refund', 'give me back what I paid'],
    ['I forgot my password', 'I cannot log in', 'reset my login', 'my account is locked'],
  ].flatMap((texts, k) => texts.map((text, i) => `${k}${i};${text};${['track_parcel', 'refund', 'log_in'][k]}`)),
  '',
].join('\r\n');

/** Enough candidates for two shards. */
const AUGMENT = ['augment', 'rows.csv', '--per-class', '90'];

function withRows(): Folder {
  const folder = new Folder(scratch());
  writeFileSync(join(folder.path, 'rows.csv'), TABLE);
  return folder;
}

const undisturbed = withRows();
const blobPath = (id: string) => join('.tenfold', 'store', 'blobs', id.slice(0, 2), id);
const resultsOf = <T>(name: string) =>
  undisturbed.refs<{ step: string; result: T }>('steps').flatMap(({ step, result }) => (step === name ? [result] : []));
let result: AugmentResult;
let group: number;
beforeAll(async () => {
  const command = undisturbed.start(...AUGMENT, '--json');
  group = command.pid;
  result = JSON.parse((await command.ended).stdout) as AugmentResult;
});

describe('augment', () => {
  test("writes the user's bytes, then new distinct rows with blank ids, and says what became of each candidate", () => {
    const written = undisturbed.read('rows.augmented.csv');
    expect([undisturbed.read('rows.csv'), written.slice(0, TABLE.length)]).toEqual([TABLE, TABLE]);
    const added = parse(written.slice(TABLE.length), { delimiter: ';' });
    expect(added.length).toBe(result.written);
    expect(added.length).toBeGreaterThan(50);
    expect(new Set(added.map(([, text]) => text.toLowerCase())).size).toBe(added.length);
    expect(new Set(added.map(([id, , label]) => id + label))).toEqual(new Set(['track_parcel', 'refund', 'log_in']));
    expect(result.classes!.map(({ generated }) => generated)).toEqual([180, 180, 180]);
    expect(undisturbed.read('rows.augmented.csv.provenance.json')).toContain('"lambada"');
  });

  test('leaves no process, no checkpoint, and no text or label in Temporal', () => {
    expect([
      undisturbed.servers(),
      processes().filter((each) => each.group === group),
      undisturbed.refs('checkpoints'),
    ]).toEqual([[], [], []]);
    const history = undisturbed.dump('.tenfold/server');
    expect(history).toContain('fineTune');
    expect(history).not.toMatch(/parcel|refund|wombat/);
    expect(undisturbed.read('.tenfold/.gitignore')).toBe('*\n');
  });

  test('gives the same bytes after kill -9 in fine-tuning, in generation and in filtering', async () => {
    const folder = withRows();
    await folder.crash(AUGMENT, () => folder.isAt('fine') && folder.refs('checkpoints').length > 0);
    expect(folder.finished('fineTune')).toBe(0);
    await folder.crash(AUGMENT, () => folder.finished('generate') === 1);
    expect(folder.finished('generate')).toBe(1);
    await folder.crash(AUGMENT, () => folder.finished('generate') === 2);
    expect(folder.finished('filter')).toBe(0);

    await folder.json(...AUGMENT);
    for (const name of ['rows.augmented.csv', 'rows.augmented.csv.provenance.json'])
      expect(folder.read(name)).toBe(undisturbed.read(name));
    expect(await folder.json<Status[]>('runs')).toMatchObject([{ run: result.run, state: 'finished' }]);
  });

  test('remakes a corrupt artifact', async () => {
    const before = undisturbed.read('rows.augmented.csv');
    writeFileSync(join(undisturbed.path, blobPath(resultsOf<{ added: string }>('filter')[0].added)), '[]');
    await undisturbed.json(...AUGMENT);
    expect(undisturbed.read('rows.augmented.csv')).toBe(before);
  });

  test('with --shots writes the drawn rows and the new ones', async () => {
    await undisturbed.json('augment', 'rows.csv', '--shots', '2', '--augmenter', 'label-names', '-o', 'few.csv');
    expect(await undisturbed.json('check', 'few.csv')).toMatchObject({ examples: 9, labels: 3 });
  });
});

describe('run', () => {
  test('compares both recipes with the controls, on one generator that never sees an e-mail address', async () => {
    const test_ = 'text,label\nis my parcel on its way,track_parcel\nrefund please,refund\nwrong password,log_in\n';
    writeFileSync(join(undisturbed.path, 'test.csv'), `${test_}track my order,track_parcel\n`);
    writeFileSync(join(undisturbed.path, 'dev.csv'), 'text,label\nmoney back now,refund\nlocked out,log_in\n');
    const flags = [
      '--model',
      'svm,embedding',
      '--generator-epochs',
      '30',
      '--per-class',
      '6',
      '--augmenter',
      'label-names,lambada,lambada-paper',
    ];
    const report = await undisturbed.json<RunResult>(
      'run',
      'rows.augmented.csv',
      '--dev',
      'dev.csv',
      '--test',
      'test.csv',
      ...flags,
    );
    expect(report.results.map(({ model, augmenter }) => `${model} ${augmenter}`)).toEqual(
      ['svm', 'embedding'].flatMap((model) =>
        ['none', 'label-names', 'lambada', 'lambada-paper'].map((name) => `${model} ${name}`),
      ),
    );
    expect(report).toMatchObject({
      task: 'classification',
      verdict: 'no clear difference',
      rows: 3,
      overlap: 1,
      chosenOn: 'dev file',
    });
    expect(report.results[4]).toMatchObject({
      shots: null,
      seeds: 1,
      accuracy: { mean: 100, sd: 0 },
      f1: { mean: 100 },
    });
    expect(undisturbed.finished('fineTune')).toBe(2);
    // After so many epochs it has the rows by heart, and repeats the stand-in.
    const candidates = resultsOf<{ candidates: string }>('generate').map((shard) =>
      undisturbed.read(blobPath(shard.candidates)),
    );
    expect(candidates.join()).toContain('@example.com');
    expect(candidates.join()).not.toContain('wombat');
    expect((await undisturbed.run('status')).stdout).toContain('lambada made no clear difference to svm');
  });

  test('cross-validates when it has no test rows, scores only real rows, and keeps only a model of all rows', async () => {
    const before = undisturbed.finished('train');
    const report = await undisturbed.json<RunResult>(
      'run',
      'rows.augmented.csv',
      '--model',
      'svm',
      '--augmenter',
      'label-names',
    );
    expect(report).toMatchObject({ scoredOn: 'cross-validation', rows: 12 });
    expect(undisturbed.finished('train')).toBe(before);
    await undisturbed.json('export', report.run, 'all-rows');
    expect(JSON.parse(undisturbed.read('all-rows/tenfold.json'))).toMatchObject({ model: { name: 'svm' }, rows: 12 });
  });
});
