// The score of the model that `tenfold run` recommends, on each public set:
//   npx tsx bench/accuracy.ts DATA [SET...] [--effort best] [--unlabelled] [--names] [--split dev] [--seeds N] [--whole]
// `--names` gives it the names of the classes in place of rows. It trains that one model, unless `--whole` asks for the
// whole run, whose calibration is then measured too. Steps are kept in TENFOLD_HOME, so a repeat costs nothing.
import { parseArgs } from 'node:util';
import { sampleInput } from '../src/activities/control.js';
import { range } from '../src/base/collections.js';
import type { Example, Prediction } from '../src/data/example.js';
import { seenInTrain } from '../src/data/splits.js';
import { headlineScore } from '../src/evaluation/scores.js';
import { meanAndSd } from '../src/evaluation/statistics.js';
import type { Options } from '../src/options/index.js';
import { methodsOf, methodTitle, titleAt } from '../src/spec/cells.js';
import { byRank } from '../src/tracking/best.js';
import { runCell } from '../src/workflows/cell.js';
import { SampleSteps } from '../src/workflows/sample-steps.js';
import { runner, sampleFiles, SETS } from './few-shot.js';

const flag = { type: 'boolean' } as const;
const value = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { effort: value, split: value, seeds: value, unlabelled: flag, names: flag, whole: flag },
});
const [data, ...named] = positionals;

async function recommended(file: string | undefined, options: Options) {
  const {
    id,
    specs: [spec],
  } = await runner.plan('run', file, options);
  const [sample] = spec.samples;
  const [at] = methodsOf(spec).sort(byRank(spec));
  const cell = await runCell(new SampleSteps(runner.take, sampleInput(id, spec, sample)), at);
  const { store } = runner.own;
  const rows = await store.getJson<Example[]>(sample.test!);
  const seen = seenInTrain(await store.getJson<Example[]>(sample.train), rows);
  const unseen = <T>(all: T[]) => all.filter((_, i) => !seen[i]);
  return {
    title: titleAt(spec, at),
    score: headlineScore(spec.task, unseen(rows), unseen(await store.getJson<Prediction[]>(cell.test!))),
  };
}

async function whole(file: string | undefined, options: Options) {
  const { best, trust } = await runner.run(file, options);
  return {
    title: `${methodTitle(best)}, calibration error ${trust!.calibrationError!.toFixed(1)}`,
    score: best.score!.mean,
  };
}

for (const set of named.length > 0 ? named : Object.keys(SETS)) {
  const found = [];
  for (const i of range(Number(values.seeds ?? (values.names ? 1 : SETS[set].seeds)))) {
    const { task, train, test, unlabelled, labelNames } = await sampleFiles(data, set, i + 1, values.split ?? 'test');
    const options = {
      task,
      test,
      effort: values.effort,
      ...(values.unlabelled && { unlabelled }),
      ...(values.names && { labelNames }),
    };
    found.push(await (values.whole ? whole : recommended)(values.names ? undefined : train, options as Options));
  }
  const { mean } = meanAndSd(found.map(({ score }) => score));
  console.log(
    `${set}: ${mean.toFixed(1)}  (${found.map(({ title, score }) => `${score.toFixed(1)} by ${title}`).join('; ')})`,
  );
}
