// How much an answer's probability falls without the three words that --explain ranks first, and without three others.
//   npx tsx bench/explain.ts MODEL FILE [TEXTS]
import { argmax, sum } from '../src/base/collections.js';
import { Random } from '../src/base/random.js';
import { loadModel } from '../src/client/models.js';
import type { Range } from '../src/data/example.js';
import { tokensOf } from '../src/data/tokens.js';
import { readDataset } from '../src/formats/dataset.js';
import type { ClassPrediction } from '../src/inference/model-types.js';

const DRAWS = 3;
/** The draws from these words are a harder baseline, as the start of a long text counts most. */
const FIRST_WORDS = 30;

const [name, file, count = '100'] = process.argv.slice(2);
const model = await loadModel(name);
const random = new Random('explain');
const rows = random.shuffled((await readDataset(file)).examples).slice(0, Number(count));

const falls = { explained: [] as number[], random: [] as number[], randomAtStart: [] as number[] };
for (const { text } of rows) {
  const [{ probabilities, because }] = (await model.predict([text], { explain: true })) as ClassPrediction[];
  const label = Object.keys(probabilities)[argmax(Object.values(probabilities))];
  const fallWithout = async (words: Range[]) => {
    const lastFirst = words.slice(0, 3).sort((a, b) => b.start - a.start);
    const rest = lastFirst.reduce((left, { start, end }) => `${left.slice(0, start)} ${left.slice(end)}`, text);
    const [answer] = (await model.predict([rest])) as ClassPrediction[];
    return probabilities[label] - answer.probabilities[label];
  };
  const words = tokensOf({ text }).filter(({ start, end }) => /[\p{L}\p{N}]/u.test(text.slice(start, end)));
  falls.explained.push(await fallWithout(because!.words));
  for (let draw = 0; draw < DRAWS; draw++) {
    falls.random.push(await fallWithout(random.shuffled(words)));
    falls.randomAtStart.push(await fallWithout(random.shuffled(words.slice(0, FIRST_WORDS))));
  }
}
for (const [kind, all] of Object.entries(falls)) console.log(kind, (sum(all) / all.length).toFixed(4));
console.log(`${rows.length} texts, ${(process.cpuUsage().user / 1e6).toFixed(0)} processor seconds`);
await model.release();
