// Whether an exported model gives the run's own labels, from Node.js and from Python:
//   npx tsx bench/export.ts RUN PYTHON
// RUN is a finished run with a test file, in TENFOLD_HOME. PYTHON needs onnxruntime and tokenizers.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSettings } from '../src/base/settings.js';
import type { Example, Span } from '../src/data/example.js';
import { bioTags, tokensOf, wordsOf } from '../src/data/tokens.js';
import { exportModel, loadModel } from '../src/index.js';
import { openStore } from '../src/store/open-store.js';
import { readCell } from '../src/tracking/cells.js';
import { findRun } from '../src/tracking/runs.js';
import { summariseCells } from '../src/tracking/summarise.js';

const [prefix, python] = process.argv.slice(2);
const settings = readSettings(process.env);
const store = openStore(settings);
const record = await findRun({ store, settings }, prefix);
const [{ samples, final, task }] = record.specs;
const sample = samples.findIndex(({ train, seed }) => train === final!.train && seed === final!.seed);
const cell = await readCell(store, record.id, { data: 0, sample, ...(await summariseCells(store, record)).best[0] });
const rows = await store.getJson<Example[]>(samples[sample].test!);
const shown = (answer: string | Span[] | null, i: number) =>
  String(Array.isArray(answer) ? bioTags(tokensOf(rows[i]), answer) : answer);
const scored = (await store.getJson<(string | Span[])[]>(cell!.test!)).map(shown);

const folder = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
try {
  await exportModel(record.id, folder);
  const model = await loadModel(folder);
  const fromNode = (await model.predict(rows)).map((each, i) => shown('spans' in each ? each.spans : each.label, i));
  const input = rows
    .map((row) => (task === 'ner' ? wordsOf(row.text, tokensOf(row)).join(' ') : row.text.replace(/[\r\n]/g, ' ')))
    .join('\n');
  const output = execFileSync(python, [join(folder, 'predict.py')], { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const fromPython = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as { label?: string; tags?: string[] })
    .map(({ label, tags }) => String(tags ?? label));
  const same = (answers: string[]) => answers.filter((answer, i) => answer === scored[i]).length;
  console.log(
    `Of ${rows.length} test rows, Node.js agrees with the run on ${same(fromNode)}, and Python on ${same(fromPython)}.`,
  );
} finally {
  rmSync(folder, { recursive: true });
}
