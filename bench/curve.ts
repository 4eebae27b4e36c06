// The accuracy of `tenfold train` as a file grows. Each file holds the one before it, and the first has 5 rows a class:
//   npx tsx bench/curve.ts TRAIN TEST ROWS...
import { Random } from '../src/base/random.js';
import { drawShots } from '../src/data/splits.js';
import { headlineScore } from '../src/evaluation/scores.js';
import { readDataset } from '../src/formats/dataset.js';
import { answers, writeRows } from './few-shot.js';

const [file, test, ...sizes] = process.argv.slice(2);
const { train, rest } = drawShots((await readDataset(file)).examples, 'classification', 5, 1);
const all = [...train, ...new Random('curve').shuffled(rest)].map(({ text, label }) => ({ text, label }));

for (const size of sizes.map(Number)) {
  const { task, rows, predicted } = await answers(writeRows(`curve-${size}.jsonl`, all.slice(0, size)), { test });
  console.log(`${size} rows: ${headlineScore(task, rows, predicted)!.toFixed(1)}`);
}
