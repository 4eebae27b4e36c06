import { cpSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { asReviewed } from '../../src/client/reviewed-rows.js';
import { readDataset } from '../../src/formats/dataset.js';
import { labelsIn, namesIn } from '../../src/data/example.js';
import { planOutput, writeAugmented } from '../../src/formats/output/write-augmented.js';
import { servicesFor } from '../../src/runs/services.js';
import { correct, reject } from '../../src/runs/reviews.js';
import { labelled, samplePath, SAMPLES, scratch, tagged } from '../data/files.js';

test.each(Object.keys(SAMPLES))('rejected rows leave an augmented %s file, and nothing else does', async (format) => {
  const { store } = servicesFor(readSettings({ TENFOLD_HOME: scratch('home') }));
  const copy = scratch(basename(samplePath(format)));
  cpSync(samplePath(format), copy, { recursive: true });
  const original = await readDataset(copy);
  const [name] = original.examples.flatMap(namesIn);
  const rowOf = (text: string) => (original.task === 'ner' ? tagged(`${text} [Quux](${name})`) : labelled(text, name));
  const first = rowOf('zork one');
  const good = rowOf('zork two');
  const last = rowOf('zork three');
  const late = rowOf('zork four');
  const once = await writeAugmented(original, [first, good, last], await planOutput(original));
  expect(once.written).toBe(3);
  for (const row of [first, last, late, original.examples[0]]) await reject(store, row);

  const { dataset, added } = await asReviewed(store, await readDataset(once.path), [late], {});
  const twice = await writeAugmented(dataset, added, await planOutput(dataset));
  const clean = await writeAugmented(original, [good], scratch(basename(once.path)));
  const textsOf = async (path: string) => (await readDataset(path)).examples.map(({ text, origin }) => [text, origin]);
  expect(await textsOf(twice.path)).toEqual(await textsOf(clean.path));
  if (!['xlsx', 'seq', 'conllu'].includes(format))
    expect(readFileSync(twice.path, 'utf8')).toBe(readFileSync(clean.path, 'utf8'));
});

test('a review holds for a class that has a name and no row', async () => {
  const { store } = servicesFor(readSettings({ TENFOLD_HOME: scratch('home') }));
  const dataset = await readDataset(samplePath('csv'));
  const [known] = labelsIn(dataset.examples);
  const originals = [...dataset.examples, labelled('gifts', 'gift'), labelled('vouchers', 'voucher')];
  const made = [labelled('zork one', 'gift'), labelled('zork two', 'gift'), labelled('zork three', known)];
  await reject(store, made[0]);
  await correct(store, made[1], known, originals);
  await correct(store, made[2], 'voucher', originals);
  expect((await asReviewed(store, dataset, made, {}, originals)).added).toMatchObject([
    { text: 'zork two', label: known },
    { text: 'zork three', label: 'voucher' },
  ]);
});

test('a corrected label reaches new rows and those added earlier, until it is set back', async () => {
  const { store } = servicesFor(readSettings({ TENFOLD_HOME: scratch('home') }));
  const original = await readDataset(samplePath('csv'));
  const [wrong, right] = labelsIn(original.examples);
  const early = labelled('zork one', wrong);
  const late = { ...labelled('zork two', wrong), soft: [[wrong, 1]] satisfies [string, number][] };
  const once = await writeAugmented(original, [early], scratch('once.csv'));
  const review = async () => asReviewed(store, await readDataset(once.path), [late], {});
  for (const row of [early, late]) await correct(store, row, right, original.examples);

  const { dataset, added } = await review();
  expect(added.map(({ soft }) => soft)).toEqual([undefined, undefined]);
  const twice = await readDataset((await writeAugmented(dataset, added, scratch('twice.csv'))).path);
  expect(twice.examples.slice(original.examples.length)).toMatchObject([
    { text: early.text, label: right, origin: early.origin },
    { text: late.text, label: right },
  ]);
  for (const row of [early, late]) await correct(store, row, wrong, original.examples);
  expect((await review()).added).toEqual([late]);
});
