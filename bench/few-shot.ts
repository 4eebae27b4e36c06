// The public sets as a user would have them: a small training file with no dev rows, and perhaps unlabelled texts.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { wordsIn } from '../src/augmenters/label-names/names.js';
import { Random } from '../src/base/random.js';
import { readSettings } from '../src/base/settings.js';
import { labelsIn, type Example, type Prediction } from '../src/data/example.js';
import { drawShots, seenInTrain } from '../src/data/splits.js';
import type { TaskName } from '../src/data/tasks/task.js';
import { bioTags, wordsOf } from '../src/data/tokens.js';
import { readDataset } from '../src/formats/dataset.js';
import { scoreMethod } from '../src/pipelines/train.js';
import type { Options } from '../src/runs/options/index.js';
import { Runner } from '../test/support/runner.js';

export const SETS: Record<string, { shots: number; seeds: number; extension: string; task: TaskName }> = {
  reviews: { shots: 8, seeds: 3, extension: 'csv', task: 'classification' },
  'ag-news': { shots: 8, seeds: 3, extension: 'csv', task: 'classification' },
  banking77: { shots: 5, seeds: 1, extension: 'csv', task: 'classification' },
  clinc150: { shots: 5, seeds: 1, extension: 'csv', task: 'classification' },
  trec: { shots: 5, seeds: 1, extension: 'csv', task: 'classification' },
  atis: { shots: 5, seeds: 1, extension: 'csv', task: 'classification' },
  'xsid-turkish': { shots: 5, seeds: 1, extension: 'jsonl', task: 'classification' },
  mascip: { shots: 50, seeds: 1, extension: 'conll', task: 'ner' },
  'ncbi-disease': { shots: 50, seeds: 1, extension: 'conll', task: 'ner' },
};

/** Parts of those sets, which have only their first classes. */
const PARTS: Record<string, { of: string; classes: number }> = { banking20: { of: 'banking77', classes: 20 } };

const settings = readSettings(process.env);
export const runner = new Runner(settings);

/** The steps on the first sample of the run that these options would start. */
export async function stepsOf(file: string | undefined, options: Options) {
  const { specs } = await runner.plan('run', file, options);
  const [spec] = specs;
  return { spec, steps: runner.stepsOn(spec) };
}

const lineOf = ({ text, label, spans }: Example) => `${JSON.stringify({ text, label, spans })}\n`;

/** Writes a sample's files under TENFOLD_HOME, and returns their paths. `split` is the one that scores. */
export async function sampleFiles(data: string, set: string, seed: number, split: string, unlabelled = 2_000) {
  const { of: source = set, classes } = PARTS[set] ?? {};
  const { shots, extension, task } = SETS[source];
  const pathOf = (part: string) => join(data, source, `${part}.${extension}`);
  const read = async (part: string) => (await readDataset(pathOf(part), { task })).examples;
  const all = await read('train');
  const labels = labelsIn(all).slice(0, classes);
  const ofClasses = (rows: Example[]) => (classes ? rows.filter(({ label }) => labels.includes(label!)) : rows);
  const examples = ofClasses(all);
  const { train, rest } = drawShots(examples, task, shots, seed);
  const folder = join(settings.home, 'samples', `${set}-${seed}`);
  mkdirSync(folder, { recursive: true });
  const write = (name: string, content: string) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const pool = new Random(seed, 'pool').shuffled(rest).slice(0, unlabelled);
  const names = labels.map((label) => [label, wordsIn(label).join(' ')]);
  const conll = (row: Example) =>
    `${bioTags(row.tokens!, row.spans!)
      .map((tag, i) => `${wordsOf(row.text, row.tokens)[i]}\t${tag}\n`)
      .join('')}\n`;
  return {
    task,
    train:
      extension === 'conll'
        ? write('train.conll', train.map(conll).join(''))
        : write('train.jsonl', train.map(lineOf).join('')),
    whole: pathOf('train'),
    test: classes
      ? write(
          `${split}.jsonl`,
          ofClasses(await read(split))
            .map(lineOf)
            .join(''),
        )
      : pathOf(split),
    unlabelled: write(`unlabelled-${unlabelled}.jsonl`, pool.map(({ text }) => lineOf({ text } as Example)).join('')),
    labelNames: write('names.json', JSON.stringify(Object.fromEntries(names))),
  };
}

function writeSample(name: string, content: string): string {
  mkdirSync(join(settings.home, 'samples'), { recursive: true });
  writeFileSync(join(settings.home, 'samples', name), content);
  return join(settings.home, 'samples', name);
}

export const writeRows = (name: string, rows: Partial<Example>[]) =>
  writeSample(name, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));

/** The answers of `train`'s model to the test rows that it did not train on. */
export async function answers(file: string, options: Options) {
  const { store } = runner.own;
  const [spec] = (await runner.plan('train', file, options)).specs;
  const steps = runner.stepsOn(spec);
  const cell = await scoreMethod(steps, spec.recipe!);
  const rows = await store.getJson<Example[]>(steps.sample.test!);
  const seen = seenInTrain(await store.getJson<Example[]>(steps.sample.train), rows);
  const unseen = <T>(all: T[]) => all.filter((_, i) => !seen[i]);
  return { task: spec.task, rows: unseen(rows), predicted: unseen(await store.getJson<Prediction[]>(cell.test!)) };
}
