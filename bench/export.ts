// An export's size and score in each precision, and whether its scripts give Tenfold's answers:
//   npx tsx bench/export.ts RUN TEST PYTHON
// RUN is a finished run in TENFOLD_HOME, and TEST a labelled file. PYTHON needs onnxruntime and tokenizers.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { sum } from '../src/base/collections.js';
import type { Prediction } from '../src/data/example.js';
import { exportModel, loadModel, readDataset } from '../src/api/index.js';
import { releasing } from '../src/nn/program.js';

const COMPARED = 100;

const [run, test, python] = process.argv.slice(2);
const texts = (await readDataset(test)).examples.slice(0, COMPARED).map(({ text }) => text.replace(/[\r\n]/g, ' '));
const answerOf = ({ label, spans }: Prediction) => JSON.stringify([label, spans?.map(({ type }) => type)]);
const megabytes = (folder: string, pattern: RegExp) => {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => pattern.test(name));
  return (sum(names.map((name) => statSync(join(folder, name)).size)) / 1e6).toFixed(1);
};

const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
try {
  symlinkSync(resolve('node_modules'), join(scratch, 'node_modules'));
  for (const precision of ['float32', 'int8'] as const) {
    const folder = join(scratch, precision);
    await exportModel(run, folder, { precision });
    console.log(
      `${precision}: ${megabytes(folder, /./)} MB, of which ${megabytes(folder, /safetensors$/)} are weights.`,
    );
    if (precision === 'int8')
      console.log(/^This export has.*/m.exec(readFileSync(join(folder, 'README.md'), 'utf8'))![0]);
    const expected = await releasing<Awaited<ReturnType<typeof loadModel>>, Prediction[]>(
      await loadModel(folder),
      (model) => model.predict(texts),
    );
    for (const [script, program] of Object.entries({ 'predict.py': python, 'predict.mjs': process.execPath })) {
      const input = texts.join('\n');
      const output = execFileSync(program, [join(folder, script)], { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
      const lines = output.trim().split('\n');
      const same = lines.filter((line, i) => answerOf(JSON.parse(line) as Prediction) === answerOf(expected[i]));
      console.log(`${script} agrees with Tenfold on ${same.length} of ${texts.length} texts.`);
    }
  }
} finally {
  rmSync(scratch, { recursive: true });
}
