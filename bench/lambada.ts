// Fine-tuning and generation speed beside PyTorch scripts, on the same rows in one run:
//   npx tsx bench/lambada.ts TRAIN.csv CLASSES SHOTS PYTHON PEER.py...
// A peer is called with a CSV file and `float32`. It fine-tunes distilgpt2 for 4 epochs, samples and filters 100
// candidates a class, and prints "fine-tune N s, generate and filter N s". Loading the model counts on both sides.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { labelNames } from '../src/augmenters/label-names.js';
import { shardsOf, wantedCounts } from '../src/augmenters/lambada/counts.js';
import { filterCandidates } from '../src/augmenters/lambada/filter.js';
import { fineTune } from '../src/augmenters/lambada/fine-tune.js';
import { loadGenerator, type Candidate } from '../src/augmenters/lambada/generate.js';
import { promptsFor } from '../src/augmenters/lambada/prompts.js';
import { UNTRACKED } from '../src/base/job.js';
import { readDataset } from '../src/data/dataset.js';
import type { Labelled } from '../src/data/example.js';
import { drawShots } from '../src/data/splits.js';
import { labelsIn } from '../src/models/classifiers/classifier.js';
import { trainSvm } from '../src/models/classifiers/svm.js';
import { openLanguageModel } from '../src/nn/architectures/open-language-model.js';
import { DEFAULT_GENERATOR } from '../src/spec/pretrained.js';
import { pretrained } from '../test/support/models.js';

const [file, classes, shots, python, ...peers] = process.argv.slice(2);
const sample = drawShots((await readDataset(file)).examples, 'classification', Number(shots), 1).train as Labelled[];
const labels = labelsIn(sample).slice(0, Number(classes));
const rows = sample.filter(({ label }) => labels.includes(label));
const folder = await pretrained(DEFAULT_GENERATOR, 'generator');

async function ours(name: string, vocabularySize?: number) {
  const start = performance.now();
  const model = openLanguageModel(folder);
  const prompts = promptsFor(labels, labelNames(labels));
  const saved = await fineTune(model, { rows, prompts, seed: 1, epochs: 4, vocabularySize }, UNTRACKED);
  const tuned = performance.now();
  const [recipe, candidates] = ['lambada-paper' as const, [] as Candidate[]];
  const wanted = wantedCounts(rows, recipe, 10);
  const generator = await loadGenerator(model, saved);
  for (const orders of shardsOf(wanted, recipe)) candidates.push(...(await generator.generate(orders, 1)));
  await generator.release();
  const { kept } = await filterCandidates({
    recipe,
    candidates,
    rows,
    judge: trainSvm(rows, UNTRACKED),
    wanted,
    seed: 1,
  });
  const seconds = (from: number, to: number) => Math.round((to - from) / 100) / 10;
  return { name, fineTune: seconds(start, tuned), generate: seconds(tuned, performance.now()), kept: kept.length };
}

function peer(script: string, csv: string) {
  const output = execFileSync(python, [script, csv, 'float32'], { encoding: 'utf8' });
  const [fineTune, generate, kept] = /fine-tune (\S+) s, generate and filter (\S+) s, kept (\d+)/
    .exec(output)!
    .slice(1)
    .map(Number);
  return { name: basename(script), fineTune, generate, kept };
}

const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
const csv = join(scratch, 'rows.csv');
const quoted = (cell: string) => `"${cell.replaceAll('"', '""')}"`;
writeFileSync(csv, `text,label\n${rows.map(({ text, label }) => `${quoted(text)},${quoted(label)}\n`).join('')}`);
try {
  const results = [await ours('tenfold'), ...peers.map((script) => peer(script, csv))];
  results.push(await ours('tenfold, whole vocabulary', Infinity));
  console.log(`${rows.length} rows in ${labels.length} classes; times in seconds.`);
  console.table(results);
} finally {
  rmSync(scratch, { recursive: true });
}
