// Tenfold and PyTorch in turn, on the same rows: npx tsx bench/speed.ts DATA PYTHON [lambada,classifier,tagger]
// DATA has banking77/ and mascip/. PYTHON needs torch, transformers, peft, scikit-learn and sentence-transformers[onnx].
// It needs a built dist/.
import { join } from 'node:path';
import { readDataset } from '../src/formats/dataset.js';
import type { Labelled, Tagged } from '../src/data/example.js';
import { drawShots } from '../src/data/splits.js';
import { engine } from '../src/nn/engine.js';
import { classifierSpeed, taggerSpeed } from './speed/encoders.js';
import { lambadaSpeed } from './speed/lambada.js';
import { bareRate } from './speed/timing.js';

const [data, python, only] = process.argv.slice(2);
const read = async (file: string) => (await readDataset(join(data, file))).examples;
const rows = drawShots(await read('banking77/train.csv'), 'classification', 5, 1).train as Labelled[];
const texts = (await read('banking77/test.csv')).map(({ text }) => text);
const sentences = drawShots(await read('mascip/train.conll'), 'ner', 50, 1).train as Tagged[];
const jobs = {
  lambada: () => lambadaSpeed(rows, python),
  classifier: () => classifierSpeed(rows, texts, python),
  tagger: () => taggerSpeed(sentences, python),
};

engine.precision = 'int8';
for (const [name, job] of Object.entries(jobs)) {
  if (only && !only.split(',').includes(name)) continue;
  const bare = { float32: await bareRate('float32'), int8: await bareRate('int8') };
  console.log(
    `Bare products: ${(bare.float32 / 1e9).toFixed(0)} G operations a second in float32, ${(bare.int8 / 1e9).toFixed(0)} in int8.`,
  );
  console.table(
    (await job()).map(({ job, seconds, operations, peer, note }) => ({
      job,
      seconds: seconds.toFixed(1),
      peer: peer.toFixed(1),
      ratio: (peer / seconds).toFixed(2),
      '% of float32': operations && Math.round((100 * operations) / seconds / bare.float32),
      '% of int8': operations && Math.round((100 * operations) / seconds / bare.int8),
      note,
    })),
  );
}
