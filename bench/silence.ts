// How well `train` stays silent on traffic of which much is out of scope:
//   npx tsx bench/silence.ts DATA [--split dev] [--sets shop-chats,banking77] [--cases dev,neither] [--seed 2]
// banking77 and clinc150 lose two fifths of their classes, whose texts are then out of scope.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Random } from '../src/base/random.js';
import { labelsIn, type Example } from '../src/data/example.js';
import { drawShots } from '../src/data/splits.js';
import { readDataset } from '../src/formats/dataset.js';
import { runner } from './few-shot.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    split: { type: 'string', default: 'test' },
    sets: { type: 'string', default: 'shop-chats,banking77,clinc150' },
    cases: { type: 'string', default: 'dev,dev+examples,unlabelled,neither,neither+examples' },
    targets: { type: 'string', default: '0,80,90' },
    seed: { type: 'string', default: '1' },
  },
});
const [data] = positionals;
const seed = Number(values.seed);
const SIZES = { classes: 0.6, shots: 8, dev: 300, unlabelled: 900, examples: 100, test: 700, far: 50 };

const read = async (set: string, part: string) => (await readDataset(join(data, set, `${part}.csv`))).examples;

function write(name: string, rows: Partial<Example>[]): string {
  const folder = join(runner.own.settings.home, 'samples');
  mkdirSync(folder, { recursive: true });
  const path = join(folder, `${name}-${seed}.jsonl`);
  writeFileSync(path, rows.map(({ text, label }) => `${JSON.stringify({ text, label })}\n`).join(''));
  return path;
}

const withoutLabels = (rows: Example[]) => rows.map(({ text }) => ({ text }));

/** On the dev split, one half of it stands for the traffic and the other scores. */
async function shopFiles(set: string) {
  const dev = new Random(seed, 'halves').shuffled(await read(set, 'dev'));
  const [sample, scored] = values.split === 'dev' ? [dev.slice(0, 150), dev.slice(150)] : [];
  return {
    train: join(data, set, 'train.csv'),
    test: join(data, set, `${values.split}.csv`),
    half: scored && write(`${set}-half`, scored),
    dev: sample ? write(`${set}-dev`, sample) : join(data, set, 'dev.csv'),
    unlabelled: write(`${set}-unlabelled`, withoutLabels(sample ?? dev)),
    examples: join(data, 'written', set, 'off-topic.txt'),
  };
}

/** The examples are of only half of the classes that are out of scope. */
async function filesWithFewerClasses(set: string) {
  const random = new Random(seed, 'silence');
  const all = await read(set, 'train');
  const labels = random.shuffled(labelsIn(all));
  const kept = labels.splice(0, SIZES.classes * labels.length);
  const own = all.filter(({ label }) => kept.includes(label!));
  const train = new Set(drawShots(own, 'classification', SIZES.shots, seed).train);
  const rest = random.shuffled(all.filter((row) => !train.has(row)));
  const marked = (rows: Example[]) => rows.map((row) => (kept.includes(row.label!) ? row : { ...row, label: 'oos' }));
  const lines = set === 'banking77' ? readFileSync(join(data, 'out-of-scope', `${values.split}.txt`), 'utf8') : '';
  const far = (lines.match(/.+/g) ?? []).slice(0, SIZES.far).map((text) => ({ text, label: 'oos' }));
  const test = marked(random.shuffled(await read(set, values.split)).slice(0, SIZES.test));
  const dev = marked(rest.splice(0, SIZES.dev));
  const unlabelled = withoutLabels(rest.splice(0, SIZES.unlabelled));
  const examples = rest.filter(({ label }) => labels.indexOf(label!) % 2 === 1).slice(0, SIZES.examples);
  return {
    train: write(`${set}-train`, [...train]),
    test: write(`${set}-${values.split}`, [...test, ...far]),
    half: undefined,
    dev: write(`${set}-sample`, dev),
    unlabelled: write(`${set}-unlabelled`, unlabelled),
    examples: write(`${set}-examples`, withoutLabels(examples)),
  };
}

for (const set of values.sets.split(',')) {
  const files = await (set === 'shop-chats' ? shopFiles : filesWithFewerClasses)(set);
  for (const given of values.cases.split(',')) {
    const has = (part: string) => given.split('+').includes(part);
    for (const target of values.targets.split(',').map(Number)) {
      const { trust } = await runner.train(files.train, {
        test: (!has('neither') && files.half) || files.test,
        ...(has('dev') && { dev: files.dev }),
        ...(has('unlabelled') && { unlabelled: files.unlabelled }),
        ...(has('examples') && { offTopic: files.examples }),
        ...(has('written') && { generator: join(data, 'written', set, 'written.csv') }),
        ...(target > 0 && { targetAccuracy: target }),
        seed,
      });
      const { inScopeAccuracy, overallAccuracy, accuracyOfAnswered, inScopeAnswered, outOfScope } = trust!;
      const figures = {
        inScopeAccuracy,
        overallAccuracy,
        accuracyOfAnswered,
        inScopeAnswered,
        share: outOfScope?.share,
      };
      const shown = Object.entries(figures).map(([name, value]) => `${name} ${value?.toFixed(1)}`);
      console.log([set, given, `target ${target || 'none'}`, ...shown].join('\t'));
    }
  }
}
