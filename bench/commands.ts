// The seconds that each command and library call takes, from a cold start, on a tiny file, a usual one and one ten
// times as large. No default was chosen on these files. It needs a built dist/.
//   npx tsx bench/commands.ts DATA [TASK...]
import { join } from 'node:path';
import { loadModel, train } from '../src/api/index.js';
import { Random } from '../src/base/random.js';
import type { Example } from '../src/data/example.js';
import type { TaskName } from '../src/data/tasks/task.js';
import { inCodePoints } from '../src/formats/answer.js';
import { readDataset } from '../src/formats/dataset.js';
import { Folder } from '../test/support/cli.js';
import { inScratch, timed } from './speed/timing.js';

const SETS: Record<TaskName, { file: string; sizes: number[]; augmenter: string }> = {
  classification: { file: 'wild/rasa-financial-nlu.yml', sizes: [20, 50, 500], augmenter: 'eda' },
  'multi-label': { file: 'wild/fasttext-cooking.valid', sizes: [20, 45, 450], augmenter: 'label-names' },
  ner: { file: 'wild/wikigold.conll.txt', sizes: [12, 24, 240], augmenter: 'mr' },
  joint: { file: 'wild/rasa-financial-nlu.yml', sizes: [20, 50, 500], augmenter: 'mr' },
};

const commandsFor = (augmenter: string) => ({
  '--help': ['--help'],
  check: ['check', 'rows.jsonl'],
  convert: ['convert', 'rows.jsonl', 'rows.json'],
  prompts: ['prompts', 'rows.jsonl'],
  'check --suspects': ['check', 'rows.jsonl', '--suspects'],
  'label --next': ['label', 'rows.jsonl', '--unlabelled', 'pool.txt', '--next', '10', '-o', 'next.jsonl'],
  [`augment, ${augmenter}`]: ['augment', 'rows.jsonl', '--augmenter', augmenter],
  train: ['train', 'rows.jsonl'],
  'train, again': ['train', 'rows.jsonl'],
  'predict, one text': ['predict', 'latest', 'how do I send this to Boston'],
  'predict, the file': ['predict', 'latest', '-i', 'rows.jsonl'],
  evaluate: ['evaluate', 'latest', 'test.jsonl'],
  export: ['export', 'latest', 'model'],
  runs: ['runs'],
  'report --html': ['report', '--html'],
  gc: ['gc', '--yes'],
});

const rowOf = ({ text, label, labels, spans }: Example) => ({ text, label, labels, spans });
const jsonLines = (rows: Example[]) => rows.map((row) => `${JSON.stringify(inCodePoints(rowOf(row)))}\n`).join('');

async function timeAll(task: TaskName, rows: Example[], others: Example[], withLibrary: boolean) {
  return inScratch(async (scratch) => {
    const pool = rows.map(({ text }) => `well ${text}\n`).join('');
    const folder = new Folder(scratch).write({
      'rows.jsonl': jsonLines(rows),
      'test.jsonl': jsonLines(others),
      'pool.txt': pool,
    });
    const seconds: Record<string, number> = {};
    for (const [name, args] of Object.entries(commandsFor(SETS[task].augmenter))) {
      const flags = args.includes('rows.jsonl') && args[0] !== 'predict' ? ['--task', task] : [];
      const [time, { code, stderr }] = await timed(() => folder.run(...args, ...flags));
      if (code !== 0) throw new Error(`${name} failed on ${rows.length} rows:\n${stderr}`);
      seconds[name] = time;
      const [, forecast, unit] = /Expect about (\d+) (s|min)/.exec(stderr) ?? [];
      if (name === 'train' && forecast) seconds['train, as forecast'] = Number(forecast) * (unit === 's' ? 1 : 60);
    }
    const [loading, model] = await timed(() => loadModel(folder.at('model')));
    const [predicting] = await timed<object>(() => model.predict(rows.map(({ text }) => text)));
    await model.release();
    seconds['loadModel() and predict()'] = loading + predicting;
    if (withLibrary) [seconds['train()']] = await timed(async () => (await train(rows.map(rowOf))).release());
    return seconds;
  });
}

const [data, ...named] = process.argv.slice(2);
for (const task of (named.length > 0 ? named : Object.keys(SETS)) as TaskName[]) {
  const { file, sizes } = SETS[task];
  const { examples } = await readDataset(join(data, file), { task });
  const parts = task === 'classification' ? examples.map((row) => ({ ...row, spans: undefined })) : examples;
  const all = new Random('commands').shuffled(parts);
  const table: Record<string, Record<string, number>> = {};
  for (const size of sizes) {
    const seconds = await timeAll(task, all.slice(0, size), all.slice(-40), size === sizes[0]);
    for (const [name, time] of Object.entries(seconds)) (table[name] ??= {})[`${size} rows`] = Number(time.toFixed(1));
  }
  console.log(task);
  console.table(table);
}
