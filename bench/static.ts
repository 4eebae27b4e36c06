// The size and speed of a static model's export, and Model2Vec on the same rows and label names:
//   npx tsx bench/static.ts RUN [PYTHON]
// RUN is a finished run of `--model static` with a test file. PYTHON needs model2vec[distill] and scikit-learn.
import { mkdtempSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { labelNameRows, labelNames } from '../src/augmenters/label-names/names.js';
import { sum } from '../src/base/collections.js';
import { labelsIn, type Example } from '../src/data/example.js';
import { exportModel, readSettings } from '../src/api/index.js';
import { servicesFor } from '../src/runs/services.js';
import { findRun } from '../src/runs/records.js';
import { runPeer } from './speed/timing.js';

const [run, python] = process.argv.slice(2);
const services = servicesFor(readSettings(process.env));
const [{ samples, models }] = (await findRun(services, run)).specs;
const rows = await services.store.getJson<Example[]>(samples[0].train);
const test = await services.store.getJson<Example[]>(samples[0].test!);

function report(name: string, predicted: string[], seconds: number, megabytes: number): void {
  const accuracy = (100 * predicted.filter((label, i) => label === test[i].label).length) / test.length;
  const rate = test.length / seconds;
  console.log(`${name}: ${accuracy.toFixed(1)}%, ${megabytes.toFixed(1)} MB, ${rate.toFixed(0)} texts a CPU second`);
}

const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
try {
  symlinkSync(resolve('node_modules'), join(scratch, 'node_modules'));
  const folder = join(scratch, 'model');
  await exportModel(run, folder);
  const script = (await import(join(folder, 'predict.mjs'))) as {
    predict(texts: string[]): Promise<{ label: string }[]>;
  };
  const texts = test.map(({ text }) => text);
  // The JIT is warmed, and the words are those of the training rows alone.
  for (let pass = 0; pass < 10; pass++) await script.predict(rows.map(({ text }) => text));
  const before = process.cpuUsage();
  const predicted = (await script.predict(texts)).map(({ label }) => label);
  const { user, system } = process.cpuUsage(before);
  const bytes = sum(readdirSync(folder).map((name) => statSync(join(folder, name)).size));
  report('predict.mjs', predicted, (user + system) / 1e6, bytes / 1e6);
} finally {
  rmSync(scratch, { recursive: true });
}

if (python) {
  const train = rows.concat(labelNameRows('classification', labelNames(labelsIn(rows)), rows));
  const job = { encoder: await services.models.locate(models[0].encoder!, 'encoder'), train, test };
  const peer = runPeer<{ seconds: number; megabytes: number; predicted: string[] }>(python, 'model2vec_peer', job);
  report('Model2Vec', peer.predicted, peer.seconds, peer.megabytes);
}
