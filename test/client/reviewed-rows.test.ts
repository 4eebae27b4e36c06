import { cpSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { lessRejected } from '../../src/client/reviewed-rows.js';
import { readDataset } from '../../src/data/dataset.js';
import { namesIn } from '../../src/data/example.js';
import { planOutput, writeAugmented } from '../../src/data/write-augmented.js';
import { servicesFor } from '../../src/planning/services.js';
import { reject } from '../../src/tracking/reviews.js';
import { labelled, samplePath, SAMPLES, scratch, tagged } from '../data/files.js';

test.each(Object.keys(SAMPLES))('rejected rows leave an augmented %s file, and nothing else does', async (format) => {
  const { store } = servicesFor(readSettings({ TENFOLD_HOME: scratch('home') }));
  const copy = scratch(basename(samplePath(format)));
  cpSync(samplePath(format), copy, { recursive: true });
  const original = await readDataset(copy);
  const [name] = original.examples.flatMap(namesIn);
  const [first, good, last, late] = ['zork one', 'zork two', 'zork three', 'zork four'].map((text) =>
    original.task === 'ner' ? tagged(`${text} [Quux](${name})`) : labelled(text, name),
  );
  const once = await writeAugmented(original, [first, good, last], await planOutput(original));
  expect(once.written).toBe(3);
  for (const row of [first, last, late, original.examples[0]]) await reject(store, row);

  const { dataset, added } = await lessRejected(store, await readDataset(once.path), [late], {});
  const twice = await writeAugmented(dataset, added, await planOutput(dataset));
  const clean = await writeAugmented(original, [good], scratch(basename(once.path)));
  const textsOf = async (path: string) => (await readDataset(path)).examples.map(({ text, origin }) => [text, origin]);
  expect(await textsOf(twice.path)).toEqual(await textsOf(clean.path));
  if (!['xlsx', 'seq', 'conllu'].includes(format))
    expect(readFileSync(twice.path, 'utf8')).toBe(readFileSync(clean.path, 'utf8'));
});
