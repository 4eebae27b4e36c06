// The whole product on classes: the built command, a real Temporal server and real pretrained models.
import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import type { AugmentResult, RunResult } from '../../src/api/index.js';
import { Folder, processes } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';

const TABLE = [
  'id;Text;Label',
  ...[
    ['where is my parcel', 'has my package shipped', 'track my order', 'write to zq.wombat@post.test when it ships'],
    ['I want my money back', 'please refund me', 'can I get a refund', 'give me back what I paid'],
    ['I forgot my password', 'I cannot log in', 'reset my login', 'my account is locked'],
  ].flatMap((texts, k) => texts.map((text, i) => `${k}${i};${text};${['track_parcel', 'refund', 'log_in'][k]}`)),
  '',
].join('\r\n');

const folder = new Folder(scratchFolders()()).write({
  'rows.csv': TABLE,
  'dev.csv': 'text,label\nmoney back now,refund\nlocked out,log_in\n',
  'test.csv':
    'text,label\nis my parcel on its way,track_parcel\nrefund please,refund\nwrong password,log_in\ntrack my order,track_parcel\n',
});
const WRITER = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const LAMBADA = ['--augmenter', 'lambada', '--per-class', '10', '--effort', 'quick', '--generator', WRITER];
let result: AugmentResult;
let group: number;
beforeAll(async () => {
  const command = folder.start('augment', 'rows.csv', ...LAMBADA, '--json');
  group = command.pid;
  result = JSON.parse((await command.ended).stdout) as AugmentResult;
});

test("augment writes the user's bytes, then new distinct rows with blank ids, and says what became of each candidate", () => {
  const written = folder.read('rows.augmented.csv');
  expect([folder.read('rows.csv'), written.slice(0, TABLE.length)]).toEqual([TABLE, TABLE]);
  const added = parse(written.slice(TABLE.length), { delimiter: ';' });
  expect(added.length).toBe(result.written);
  expect(added.length).toBeGreaterThan(8);
  expect(added.map(([, text]) => text)).not.toContain('track parcel');
  expect(new Set(added.map(([, text]) => text.toLowerCase())).size).toBe(added.length);
  expect(new Set(added.map(([id, , label]) => id + label))).toEqual(new Set(['track_parcel', 'refund', 'log_in']));
  expect(result.classes!.map(({ generated }) => generated)).toEqual([30, 30, 30]);
  expect(folder.read('rows.augmented.csv.provenance.json')).toContain('"lambada"');
});

test('it leaves no process, no checkpoint, and no text or label in Temporal', () => {
  const left = processes().filter((each) => each.group === group);
  expect([folder.servers(), left, folder.refs('checkpoints')]).toEqual([[], [], []]);
  const history = folder.dump('.tenfold/server');
  expect(history).toContain('fineTune');
  expect(history).not.toMatch(/parcel|refund|wombat/);
  expect(folder.read('.tenfold/.gitignore')).toBe('*\n');
});

test('run measures those very rows, and a pretrained encoder gets every test row right', async () => {
  const held = ['--dev', 'dev.csv', '--test', 'test.csv'];
  const report = await folder.json<RunResult>('run', 'rows.csv', ...held, '--model', 'embedding', ...LAMBADA);
  expect(report).toMatchObject({
    ...{ task: 'classification', verdict: 'no clear difference', rows: 3, overlap: 1, chosenOn: 'dev file' },
    results: [
      { augmenter: 'none', shots: null, seeds: 1, accuracy: { mean: 100, sd: 0 }, f1: { mean: 100 } },
      { augmenter: 'lambada', added: result.written + 3 },
      { augmenter: 'label-names' },
    ],
  });
  expect([folder.finished('write'), folder.finished('filter')]).toEqual([1, 1]);
  expect((await folder.run('status')).stdout).toContain('lambada made no clear difference to embedding');
});
