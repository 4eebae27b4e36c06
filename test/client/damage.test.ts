// Damage is an error that names its remedy. It is never read as data, or as absence.
import { chmodSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { explainFailure } from '../../src/base/stack-trace.js';
import { exportModel, InputError, loadModel, planCleanUp, Tenfold, type RunResult } from '../../src/api/index.js';
import { openStore } from '../../src/store/open-store.js';
import { Folder } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const COMMAND = ['run', resolve('examples/requests.csv'), '--shots', '3', '--model', 'svm', '--augmenter', 'none'];
const original = new Folder(scratch());
let run: string;
beforeAll(async () => void ({ run } = await original.json<RunResult>(...COMMAND, '--register', 'desk')));

function copy() {
  const folder = new Folder(scratch());
  const home = join(folder.path, '.tenfold');
  cpSync(join(original.path, '.tenfold', 'store'), join(home, 'store'), { recursive: true });
  const settings = readSettings({ ...process.env, TENFOLD_HOME: home });
  return { folder, home, settings, store: openStore(settings), tenfold: new Tenfold(settings) };
}

function rewrite(path: string, change: (bytes: Buffer) => Uint8Array | string): void {
  writeFileSync(path, change(readFileSync(path)));
}

const cut = (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1);
const modeOf = (path: string) => statSync(path).mode & 0o777;

describe.each<[string, (bytes: Buffer) => Uint8Array | string]>([
  ['cut short', cut],
  ['emptied', () => ''],
  ['that is other JSON', () => '{}'],
  ['with one letter changed', (bytes) => bytes.toString().replace(/("value":\{")./, '$1X')],
])('a record %s', (_, damage) => {
  test.each(['runs', 'outcomes', 'cells', 'models'])('under %s stops its reader and gc', async (prefix) => {
    const { home, settings, store } = copy();
    const [{ key }] = await store.list(prefix);
    rewrite(join(home, 'store', key), damage);
    await expect(store.getRef(key)).rejects.toThrow(`The record ${key} is damaged.`);
    await expect(planCleanUp({}, settings)).rejects.toThrow(`The record ${key} is damaged.`);
  });

  test('of a step is only a result to compute again', async () => {
    const { home, store } = copy();
    const [{ key }] = await store.list('steps');
    rewrite(join(home, 'store', key), damage);
    expect(await store.getRef(key)).toBeUndefined();
  });
});

test.each(['runs', 'outcomes'])(
  'a run whose record under %s is damaged is listed, and can be deleted',
  async (kind) => {
    const { home, settings, store, tenfold } = copy();
    rewrite(join(home, 'store', kind, run), cut);
    await expect(loadModel('latest', { settings })).rejects.toThrow(`${kind}/${run} is damaged`);
    expect(await tenfold.runs()).toMatchObject([{ run, state: 'damaged' }]);
    await (await planCleanUp({ runs: [run] }, settings)).remove();
    expect([await tenfold.runs(), await store.list('steps')]).toEqual([[], []]);
    expect((await loadModel('desk@1', { settings })).labels).toHaveLength(8);
  },
);

test('a gap in the log of a named model is damage too', async () => {
  const { settings, store } = copy();
  await store.delete('models/desk/00000001');
  await expect(loadModel('desk@production', { settings })).rejects.toThrow('models/desk/00000001 is damaged');
});

test('its command mends a damaged run', async () => {
  const { folder, home, settings, store, tenfold } = copy();
  for (const prefix of ['runs', 'cells']) rewrite(join(home, 'store', (await store.list(prefix))[0].key), cut);
  await folder.json(...COMMAND, '--register', 'desk');
  expect(await tenfold.runs()).toMatchObject([{ run, state: 'finished' }]);
  await planCleanUp({}, settings);
});

test('a damaged export is refused, and one without checksums opens but never answers NaN', async () => {
  const { settings } = copy();
  const folder = join(scratch(), 'model');
  await exportModel(run, folder, { settings });
  const weights = join(folder, 'trained.safetensors');
  const sound = readFileSync(weights);
  rewrite(weights, (bytes) => bytes.fill(0, bytes.length >> 1));
  await expect(loadModel(folder)).rejects.toThrow('trained.safetensors: the file is damaged');

  rewrite(join(folder, 'tenfold.json'), (bytes) => bytes.toString().replace('"checksums"', '"unknown"'));
  const predict = async () => (await loadModel(folder)).predict(['where is my parcel']);
  for (const damaged of [
    Buffer.from(sound).fill(0, sound.length - 40),
    Buffer.from(sound).fill(255, 8 + sound.readUInt32LE(), sound.length >> 1),
    Buffer.from(sound).fill(0, 50),
    cut(sound),
  ]) {
    writeFileSync(weights, damaged);
    await expect(predict()).rejects.toThrow(InputError);
  }
  writeFileSync(weights, sound);
  expect(await predict()).toEqual(await (await loadModel(run, { settings })).predict(['where is my parcel']));
});

test('a home is private, and an open one is closed by the next command unless it holds other files', () => {
  const own = ['', 'store', 'server', `store/runs/${run}`, 'server/temporal.db'].map((name) =>
    modeOf(join(original.path, '.tenfold', name)),
  );
  expect(own).toEqual([0o700, 0o700, 0o700, 0o600, 0o600]);
  const { home, settings } = copy();
  const reopened = () => {
    const folders = [home, join(home, 'store')];
    for (const folder of folders) chmodSync(folder, 0o755);
    openStore(settings);
    return folders.map(modeOf);
  };
  expect(reopened()).toEqual([0o700, 0o700]);
  writeFileSync(join(home, 'notes.txt'), '');
  expect(reopened()).toEqual([0o755, 0o700]);
});

test('an unexpected failure names a file with its stack trace, which quotes no message', () => {
  const home = scratch();
  expect([explainFailure(new InputError('No.'), home), readdirSync(home)]).toEqual(['No.', []]);
  const error = new TypeError('wombat\n    at the wombat', { cause: new RangeError('Bearer wombat') });
  const trace = readFileSync(/is in (.+)$/.exec(explainFailure(error, home))![1], 'utf8');
  expect(trace).toMatch(/TypeError\n {4}at .*damage\.test\.ts[^]*Caused by RangeError/);
  expect(trace).not.toContain('wombat');
});
