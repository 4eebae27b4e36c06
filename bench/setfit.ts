// `prototype` beside SetFit, with the same encoder, rows and label names, in one run:
//   npx tsx bench/setfit.ts TRAIN.csv TEST.csv SHOTS PYTHON
// PYTHON needs the setfit package. Loading the encoder counts on both sides.
import { labelNameRows, labelNames } from '../src/augmenters/label-names/names.js';
import { SENTENCE_ENCODER } from '../src/base/pretrained.js';
import { labelsIn, type Labelled } from '../src/data/example.js';
import { drawShots, seenInTrain } from '../src/data/splits.js';
import { score } from '../src/evaluation/scores.js';
import { readDataset } from '../src/formats/dataset.js';
import { decode } from '../src/inference/decoders.js';
import { pretrained, Trainer } from '../test/support/models.js';
import { runPeer } from './speed/timing.js';

const [trainFile, testFile, shots, python] = process.argv.slice(2);
const own = drawShots((await readDataset(trainFile)).examples, 'classification', Number(shots), 1).train as Labelled[];
const train = [...own, ...labelNameRows('classification', labelNames(labelsIn(own)), own)];
const { examples } = await readDataset(testFile);
const seen = seenInTrain(own, examples);
const test = examples.filter((_, i) => !seen[i]);

async function ours() {
  const folder = await pretrained(SENTENCE_ENCODER, 'encoder');
  const start = performance.now();
  const model = await new Trainer(folder).fit('prototype', train);
  const seconds = (performance.now() - start) / 1000;
  return { seconds, predicted: decode('classification', await model.infer(test), test) };
}

const setFit = () =>
  runPeer<{ seconds: number; predicted: string[] }>(python, 'setfit_peer', { encoder: SENTENCE_ENCODER, train, test });

const results = Object.entries({ setfit: setFit(), prototype: await ours() }).map(([name, { seconds, predicted }]) => ({
  name,
  accuracy: score('classification', test, predicted).accuracy.toFixed(1),
  seconds: Math.round(seconds),
}));
console.table(results);
