// What the rows of a plain `tenfold augment` are like on each public set, and what they do for another trainer:
//   npx tsx bench/rows.ts DATA PYTHON [SET...] [--split dev] [--fidelity] [--augmenter NAME]
// PYTHON needs scikit-learn. The referee of `--fidelity` is an encoder that no default uses, under logistic regression
// on the whole training split. Steps are kept in TENFOLD_HOME.
import { parseArgs } from 'node:util';
import { readDataset } from '../src/formats/dataset.js';
import { USER, type Example, type Prediction } from '../src/data/example.js';
import { wordingOf } from '../src/evaluation/measures.js';
import { score } from '../src/evaluation/scores.js';
import type { Options } from '../src/runs/options/index.js';
import { runner, sampleFiles, stepsOf } from './few-shot.js';
import { runPeer } from './speed/timing.js';

const REFEREE = 'sentence-transformers/all-MiniLM-L12-v2';
const USUAL = ['banking77', 'banking20', 'clinc150', 'reviews', 'trec', 'atis'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { split: { type: 'string', default: 'test' }, fidelity: { type: 'boolean' }, augmenter: { type: 'string' } },
});
const [data, python, ...named] = positionals;
const { store } = runner.own;
const read = async (file: string) => (await readDataset(file)).examples;
const textsOf = (rows: Example[]) => rows.map(({ text }) => text);

/** The share of each list whose labels the referee agrees with. */
async function agreement(whole: string, test: string, lists: Example[][]): Promise<number[]> {
  const { steps, spec } = await stepsOf(whole, { test, model: ['embedding'], augmenter: ['none'], encoder: REFEREE });
  const referee = await steps.train(spec.models[0], {}, 'the referee');
  const shares = [];
  for (const rows of lists) {
    const predictions = await steps.predict(referee, await store.putJson(rows), 'with the referee');
    shares.push(score('classification', rows, await store.getJson<Prediction[]>(predictions)).accuracy);
  }
  return shares;
}

for (const set of named.length > 0 ? named : USUAL) {
  const { train, test, whole } = await sampleFiles(data, set, 1, values.split);
  const output = train.replace(/jsonl$/, 'augmented.jsonl');
  await runner.augment(train, { output, force: true, augmenter: values.augmenter && [values.augmenter] } as Options);
  const own = await read(train);
  const added = (await read(output)).filter(({ origin }) => origin !== USER);
  const held = await read(test);
  const { novelty } = wordingOf(textsOf(added), textsOf(own));
  console.log(`${set}: ${added.length} new rows, with ${novelty!.toFixed(0)}% new trigrams`);
  const gains = runPeer<Record<string, number[]>>(python, 'linear_svc', { own, added, test: held });
  for (const [features, scores] of Object.entries(gains))
    console.log(`  LinearSVC on ${features}: ${scores.map((each) => each.toFixed(1)).join(' to ')}`);
  if (!values.fidelity) continue;
  const [fidelity, real] = await agreement(whole, test, [added, held]);
  console.log(`  The referee agrees with ${fidelity.toFixed(1)}% of them, and with ${real.toFixed(1)}% of real rows`);
}
