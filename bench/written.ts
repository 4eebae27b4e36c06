// What a large model's rows gain for the model of `tenfold train`:
//   npx tsx bench/written.ts DATA [SET...] [--noise 0.3] [--effort best] [--split dev] [--filter]
// `--noise` changes that share of the written labels, or of the mentions' types, at random. A mention of the only type
// is unmarked instead. `--filter` trains no final model, and only counts what the filter keeps.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Account } from '../src/augmenters/account.js';
import { Random } from '../src/base/random.js';
import { namesIn, type Example } from '../src/data/example.js';
import { readDataset } from '../src/formats/dataset.js';
import { augment } from '../src/pipelines/augment.js';
import type { Options } from '../src/runs/options/index.js';
import { runner } from './few-shot.js';

const SETS = ['banking77', 'trec', 'reviews', 'shop-chats', 'restaurant', 'ncbi-disease', 'mascip'];

const value = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { noise: value, effort: value, split: value, filter: { type: 'boolean' } },
});
const [data, ...named] = positionals;
const noise = Number(values.noise ?? 0);
const { settings, store } = runner.own;

function withNoise(rows: Example[]): Example[] {
  const random = new Random('noise');
  const names = [...new Set(rows.flatMap(namesIn))];
  const changed = (name: string) =>
    random.float() < noise ? random.pick(names.filter((each) => each !== name)) : name;
  return rows.map((row) => {
    if (!row.spans) return { ...row, label: changed(row.label!) };
    return {
      ...row,
      spans: row.spans.map((span) => ({ ...span, type: changed(span.type) })).filter(({ type }) => type),
    };
  });
}

const annotationsOf = ({ label, spans }: Example) =>
  JSON.stringify([label, spans?.map(({ start, type }) => [start, type])]);

for (const set of named.length > 0 ? named : SETS) {
  const own = join(data, 'written', set);
  const extension = existsSync(join(own, 'train.csv')) ? 'csv' : 'conll';
  const train = join(own, `train.${extension}`);
  const test = [own, join(data, set)]
    .map((folder) => join(folder, `${values.split ?? 'test'}.${extension}`))
    .find(existsSync);
  const { examples: written } = await readDataset(join(own, `written.${extension}`));
  const generator = join(settings.home, `${set}-${noise}.jsonl`);
  mkdirSync(settings.home, { recursive: true });
  const lines = withNoise(written).map(({ text, label, spans }) => JSON.stringify({ text, label, spans }));
  writeFileSync(generator, lines.join('\n'));
  const options = { generator, effort: values.effort } as Options;

  if (values.filter) {
    const { spec, sample } = runner.stepsOn((await runner.plan('augment', train, options)).specs[0]);
    const { augmentation } = await augment(runner.stepsOn({ ...spec, samples: [sample] }), { model: 0, augmenter: 0 });
    const kept = (await store.getJson<Example[]>(augmentation!.added)).filter(({ trusted }) => trusted);
    const truth = new Map(written.map((row) => [row.text, annotationsOf(row)]));
    const wrong = kept.filter((row) => truth.get(row.text) !== annotationsOf(row));
    const { notes } = await store.getJson<Account>(augmentation!.account);
    console.log(
      `${set}: kept ${kept.length} of ${written.length}, of which ${wrong.length} were changed. ${notes.join(' ')}`,
    );
    continue;
  }
  const { score, newRows, trust } = await runner.train(train, { ...options, test });
  const { kept, gain } = newRows!;
  console.log(
    `${set}: ${score!.mean.toFixed(1)}, a gain of ${gain!.toFixed(1)} from ${kept} of ${written.length} rows; calibration error ${trust!.calibrationError!.toFixed(1)}`,
  );
}
