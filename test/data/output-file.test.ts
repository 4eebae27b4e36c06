import * as fs from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { convertDataset } from '../../src/formats/convert.js';
import { writeOutputs, type OutputRules } from '../../src/formats/output/file.js';
import { inputsOf, madeFrom } from '../../src/formats/output/path.js';
import { planOutput, writeAugmented } from '../../src/formats/output/write-augmented.js';
import { labelled, read, save, scratch } from './files.js';

const TABLE = 'text,label\nhi,a\nbye,b\n';
const cache = scratch('cache');
const textOf = (path: string) => fs.readFileSync(path, 'utf8');
const modeOf = (path: string) => fs.statSync(path).mode & 0o777;
const put = (path: string, text: string, rules?: OutputRules) =>
  writeOutputs([{ path, write: (draft) => writeFile(draft, text, { mode: 0o644 }) }], { cache, ...rules });

function putFolder(path: string, names: string[], rules?: OutputRules) {
  const write = async (draft: string) => {
    await mkdir(draft);
    for (const name of names) await writeFile(join(draft, name), name);
  };
  return writeOutputs([{ path, parts: /^part/, write }], { cache, ...rules });
}

test('only a file that Tenfold wrote, and that is unchanged, is replaced without force', async () => {
  const path = save('out.txt', 'mine');
  await expect(put(path, 'one')).rejects.toThrow('no record of writing it');
  await put(path, 'one', { force: true });
  await put(path, 'two');
  fs.appendFileSync(path, ' and mine');
  await expect(put(path, 'three')).rejects.toThrow('has changed since');
  expect(textOf(path)).toBe('two and mine');
});

test('not even force writes over an input, by any name', async () => {
  const dataset = await read('a.csv', TABLE);
  const beside = (name: string) => join(dirname(dataset.path), name);
  const labelNames = save('names.csv', 'a,greeting\n', dataset.path);
  fs.linkSync(labelNames, beside('hard.csv'));
  fs.symlinkSync(labelNames, beside('soft.csv'));
  fs.symlinkSync(labelNames, beside('b.csv.provenance.json'));
  fs.symlinkSync(beside('.'), beside('here'));
  const rules = { inputs: inputsOf(dataset, { labelNames }), force: true };
  for (const name of ['names.csv', 'hard.csv', 'soft.csv', 'b.csv', 'here/a.csv', 'a.csv.provenance.json'])
    await expect(planOutput(dataset, beside(name), rules)).rejects.toThrow('this is the input');
  await expect(put(labelNames, '', { inputs: [beside('.')], force: true })).rejects.toThrow('this is the input');
});

test("convert does not remove another file's list of added rows", async () => {
  const list = save('b.jsonl.provenance.json', 'kept');
  const converting = convertDataset(await read('a.csv', TABLE), join(dirname(list), 'b.jsonl'), undefined, { cache });
  await expect(converting).rejects.toThrow('provenance.json: this file exists');
});

test('a full disk is named, and leaves the old files and no draft', async () => {
  const path = save('out.txt', 'old');
  const outputs = [
    { path, write: () => writeFile('/dev/full', 'new') },
    { path: `${path}.list`, write: (draft: string) => writeFile(draft, 'new') },
  ];
  if (fs.existsSync('/dev/full'))
    await expect(writeOutputs(outputs, { force: true })).rejects.toThrow(
      'out.txt: cannot be written: its disk is full',
    );
  expect([fs.readdirSync(dirname(path)), textOf(path)]).toEqual([['out.txt'], 'old']);
});

test("a folder loses its old parts, and keeps the user's other files", async () => {
  const folder = scratch('model');
  await putFolder(folder, ['part-1', 'part-2']);
  fs.writeFileSync(join(folder, 'notes'), 'mine');
  await putFolder(folder, ['part-1']);
  expect(fs.readdirSync(folder)).toEqual(['notes', 'part-1']);
  fs.appendFileSync(join(folder, 'part-1'), 'edited');
  await expect(putFolder(folder, ['part-1'])).rejects.toThrow('has changed since');
  const rules = { inputs: [join(folder, 'part-1')], force: true };
  await expect(putFolder(folder, ['part-2'], rules)).rejects.toThrow('this is the input');
});

test("a killed command's draft does not block the next", async () => {
  const folder = scratch('model');
  fs.mkdirSync(join(folder, '.tenfold-draft-abc'), { recursive: true });
  await putFolder(folder, ['part-1']);
  expect(textOf(join(folder, 'part-1'))).toBe('part-1');
});

test.each([0o600, 0o640, 0o444])('an output is no more open than an input of mode %d', async (mode) => {
  const dataset = await read('a.csv', TABLE);
  const usual = modeOf(dataset.path);
  fs.chmodSync(dataset.path, mode);
  const { path, provenancePath } = await writeAugmented(dataset, [labelled('hey', 'a')], scratch('b.csv'));
  const folder = (await convertDataset(dataset, scratch('seq'), 'seq')).path;
  for (const file of [path, provenancePath, join(folder, 'seq.in')])
    expect(modeOf(file) & 0o644).toBe(usual & (mode | 0o600) & 0o644);
  expect(modeOf(folder) & 0o044).toBe(usual & mode & 0o044);
});

test('an output is no more open than the file that it replaces, and a link to it stays a link', async () => {
  const path = save('out.txt', 'old');
  fs.chmodSync(path, 0o600);
  fs.symlinkSync(path, `${path}.link`);
  await put(`${path}.link`, 'new', { force: true });
  expect([textOf(path), modeOf(path)]).toEqual(['new', 0o600]);
});

test("what is made from the store is private unless the run's files show that it need not be", async () => {
  const input = save('a.csv', TABLE);
  const modes = [];
  for (const run of [{ inputs: [input] }, { inputs: [input, `${input}.gone`] }, {}, undefined]) {
    const path = scratch('report.html');
    await put(path, '', madeFrom(run));
    modes.push(modeOf(path));
  }
  expect(modes).toEqual([modeOf(input) & 0o644, 0o600, 0o600, 0o600]);
});
