// The default recipe on long texts: its score, and its time for a text of 100,000 characters.
//   npx tsx bench/long-texts.ts TRAIN [TEST] [--shots N]
// With no TEST it is scored on rows of TRAIN that it did not see. With --shots it scores three samples.
import { parseArgs } from 'node:util';
import { evaluateModel, loadModel } from '../src/client/models.js';
import { LIMITS } from '../src/data/limits.js';
import { readDataset } from '../src/formats/dataset.js';
import { runner } from './few-shot.js';

const { values, positionals } = parseArgs({ options: { shots: { type: 'string' } }, allowPositionals: true });
const [train, test] = positionals;

if (values.shots) {
  const shots = [Number(values.shots)];
  const { results } = await runner.run(train, { shots, seeds: 3, test, model: ['blend'], augmenter: ['label-names'] });
  console.log(JSON.stringify(results));
} else {
  const { run, results } = await runner.train(train);
  console.log(JSON.stringify(results), `${process.cpuUsage().user / 1e6} processor seconds`);
  if (test) console.log(JSON.stringify(await evaluateModel(run, test)));

  const model = await loadModel(run);
  const all = (await readDataset(train)).examples.map(({ text }) => text).join('\n');
  await model.predict(['a first text']);
  const start = performance.now();
  const used = process.cpuUsage();
  await model.predict([all.slice(0, LIMITS.textCharacters)]);
  console.log(`${Math.round(performance.now() - start)} ms, ${process.cpuUsage(used).user / 1e3} of the processor`);
  await model.release();
}
