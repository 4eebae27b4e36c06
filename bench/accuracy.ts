// The score of the model that `tenfold run` recommends, on each public set:
//   npx tsx bench/accuracy.ts DATA [SET...] [--effort best [--student]] [--unlabelled | --judged] [--names]
//                             [--calibration] [--split dev] [--seeds N]
// `--names` gives it the names of the classes in place of rows, and `--judged` has a simulated judge label more
// unlabelled texts. It trains only that one model. Steps are kept in TENFOLD_HOME, so a repeat costs nothing.
import { parseArgs } from 'node:util';
import { range } from '../src/base/collections.js';
import { Random } from '../src/base/random.js';
import { labelsIn, type Example, type Prediction } from '../src/data/example.js';
import { seenInTrain } from '../src/data/splits.js';
import { headlineScore } from '../src/evaluation/scores.js';
import { meanAndSd } from '../src/evaluation/statistics.js';
import type { Assessment } from '../src/evaluation/trust.js';
import { readDataset } from '../src/formats/dataset.js';
import { methodsOf, titleAt } from '../src/pipelines/cells.js';
import { packageMethod, scoreMethod } from '../src/pipelines/train.js';
import type { Options } from '../src/runs/options/index.js';
import { byRank } from '../src/runs/report/best.js';
import { judging, mockEndpoint } from '../test/support/endpoint.js';
import { runner, sampleFiles, SETS, stepsOf } from './few-shot.js';

const JUDGE = { right: 0.9, texts: 4_000 };

const flag = { type: 'boolean' } as const;
const value = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...{ effort: value, split: value, seeds: value },
    ...{ student: flag, unlabelled: flag, judged: flag, names: flag, calibration: flag },
  },
});
const [data, ...named] = positionals;
const { store } = runner.own;

async function recommended(file: string | undefined, options: Options) {
  const { spec, steps } = await stepsOf(file, options);
  const { sample } = steps;
  const at = values.student ? spec.student! : methodsOf(spec).sort(byRank(spec))[0];
  const cell = await scoreMethod(steps, at);
  const rows = await store.getJson<Example[]>(sample.test!);
  const seen = seenInTrain(await store.getJson<Example[]>(sample.train), rows);
  const unseen = <T>(all: T[]) => all.filter((_, i) => !seen[i]);
  const score = headlineScore(spec.task, unseen(rows), unseen(await store.getJson<Prediction[]>(cell.test!)))!;
  if (!values.calibration) return { score, title: titleAt(spec, at) };
  const { trust } = await packageMethod(steps, spec.samples, at);
  const { calibrationError } = await store.getJson<Assessment>(trust);
  return { score, title: `${titleAt(spec, at)}, calibration error ${calibrationError.toFixed(1)}` };
}

/** It knows the labels of a file, and gives some texts another at random. */
async function simulatedJudge(file: string) {
  const { examples } = await readDataset(file);
  const labels = labelsIn(examples);
  const truth = new Map(examples.map(({ text, label }) => [text.replace(/\s+/g, ' ').trim(), label]));
  return mockEndpoint(
    judging((text) => {
      const random = new Random('judge', text);
      const right = truth.get(text.replace(/\s+/g, ' ').trim());
      const isRight = right !== undefined && random.float() < JUDGE.right;
      return { label: isRight ? right : random.pick(labels.filter((label) => label !== right)) };
    }),
  );
}

for (const set of named.length > 0 ? named : Object.keys(SETS)) {
  const found = [];
  for (const i of range(Number(values.seeds ?? (values.names ? 1 : SETS[set].seeds)))) {
    const files = await sampleFiles(data, set, i + 1, values.split ?? 'test', values.judged ? JUDGE.texts : undefined);
    const { task, train, test, unlabelled, labelNames } = files;
    const judge = values.judged ? await simulatedJudge(files.whole) : undefined;
    const options = {
      ...{ task, test, effort: values.effort, judge: judge?.url },
      ...((values.unlabelled ?? judge) && { unlabelled }),
      ...(values.names && { labelNames }),
    };
    found.push(await recommended(values.names ? undefined : train, options as Options).finally(judge?.close));
  }
  const { mean } = meanAndSd(found.map(({ score }) => score));
  console.log(
    `${set}: ${mean.toFixed(1)}  (${found.map(({ title, score }) => `${score.toFixed(1)} by ${title}`).join('; ')})`,
  );
}
