// The default model for several labels, or for intents with entities, beside a peer and the models of the two halves:
//   npx tsx bench/tasks.ts TRAIN [--test FILE] [--shots N] [--fold-seed N] [--peer SCRIPT --python PYTHON]
// Without --test, the first of three folds is held out. Times are processor seconds on one thread.
import { parseArgs } from 'node:util';
import { labelNameRows, labelNames } from '../src/augmenters/label-names/names.js';
import { allRules, mentionReplacement } from '../src/augmenters/rules/functions.js';
import { SENTENCE_ENCODER } from '../src/base/pretrained.js';
import { labelsIn, type Example, type Prediction, type Tagged } from '../src/data/example.js';
import { drawShots, makeFolds, seenInTrain } from '../src/data/splits.js';
import type { TaskName } from '../src/data/tasks/task.js';
import { score } from '../src/evaluation/scores.js';
import { readDatasets } from '../src/formats/dataset.js';
import { decode } from '../src/inference/decoders.js';
import { openModel } from '../src/models/load.js';
import { Pretrained } from '../src/models/pretrained.js';
import { engine } from '../src/nn/engine.js';
import { isEnglish } from '../src/runs/planning/language.js';
import { defaultModel, locate, trainMembers } from './default-model.js';
import { runPeer } from './speed/timing.js';

const SETFIT_ITERATIONS = 10;

const text = { type: 'string' } as const;
const options = { test: text, shots: text, 'fold-seed': text, peer: text, python: text };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
Object.assign(engine, { provider: 'cpu', precision: 'int8', threads: 1 });
const pretrained = new Pretrained(locate);

const files = await readDatasets(positionals[0], { test: values.test });
const { task, examples } = files.train;
const all = values.shots ? drawShots(examples, task, Number(values.shots), 1).train : examples;
const { train, held } = files.test
  ? { train: all, held: files.test.examples }
  : makeFolds(all, task, 3, Number(values['fold-seed'] ?? 1))[0];
const seen = seenInTrain(train, held);
const test = held.filter((_, i) => !seen[i]);
const names = labelNameRows(task, labelNames(labelsIn(train)), train);
const english = await isEnglish(train.map((row) => row.text));

const ADDED: Record<TaskName, (epoch: number) => Example[]> = {
  classification: () => names,
  'multi-label': () => names,
  ner: (epoch) => allRules(train as Tagged[], { seed: 1, epoch }).added,
  joint: (epoch) => names.concat(mentionReplacement(train as Tagged[], { seed: 1, epoch }).added),
};

async function timed<T>(work: () => Promise<T>): Promise<{ seconds: number; result: T }> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return { seconds: (user + system) / 1e6, result };
}

function lineOf(name: string, kind: TaskName, predicted: Prediction[], training?: number, reading?: number) {
  const { accuracy, f1, macroF1, spanF1 } = score(kind, test, predicted);
  const figures = Object.entries({ accuracy, f1, macroF1, spanF1, training, reading });
  return { name, ...Object.fromEntries(figures.map(([key, value]) => [key, value?.toFixed(1)])) };
}

async function ours(kind: TaskName) {
  const spec = await defaultModel(kind, english);
  const training = await timed(() =>
    trainMembers(spec, { task: kind, rows: train, added: ADDED[kind], seed: 1 }, pretrained),
  );
  const model = await openModel({
    model: spec,
    saved: training.result,
    task: kind,
    augmenter: 'none',
    rows: 0,
    locate,
  });
  await model.infer(test.slice(0, 2));
  const reading = await timed(() => model.infer(test));
  await model.release();
  return lineOf(spec.name, kind, decode(kind, reading.result, test), training.seconds, reading.seconds);
}

const lines = [await ours(task)];
if (values.peer) {
  const rows = values.peer === 'setfit_multi_label' ? train.concat(names) : train;
  const job = { encoder: SENTENCE_ENCODER, iterations: SETFIT_ITERATIONS, train: rows, test };
  type Answers = { seconds: number; predicted: Prediction[]; others?: Record<string, Prediction[]> };
  const { seconds, predicted, others = {} } = runPeer<Answers>(values.python!, values.peer, job);
  lines.push(lineOf(values.peer, task, predicted, seconds));
  for (const [setting, answers] of Object.entries(others)) lines.push(lineOf(setting, task, answers));
} else if (task === 'joint') lines.push(await ours('classification'), await ours('ner'));
console.table(lines);
