// How fast the rules make sentences, and how their cost grows: npx tsx bench/rules.ts FILE.conll
import { RULES } from '../src/augmenters/rules/functions.js';
import { range } from '../src/base/collections.js';
import { readDataset } from '../src/formats/dataset.js';
import type { Tagged } from '../src/data/example.js';
import { tokensOf } from '../src/data/tokens.js';

const SIZES = [2000, 20_000];
const REPEATS = 5;

const path = process.argv.at(2);
if (path === undefined) {
  console.error('Usage: npx tsx bench/rules.ts FILE.conll');
  process.exit(2);
}
const { examples } = await readDataset(path);

/** Goes round the file as often as needed. A closing number keeps the rounds from being duplicates of each other. */
function inputOf(size: number): Tagged[] {
  return range(size).map((i) => {
    const row = examples[i % examples.length];
    const text = `${row.text} ${i}`;
    const tokens = [...tokensOf(row), { start: row.text.length + 1, end: text.length }];
    return { ...row, id: `${i}`, text, tokens, spans: row.spans ?? [] };
  });
}

const inputs = SIZES.map(inputOf);
const table = Object.entries(RULES).map(([name, rule]) => {
  const [small, large] = inputs.map((input) => {
    const runs = range(REPEATS).map((epoch) => {
      const start = performance.now();
      const made = rule(input, { epoch }).added.length;
      return { made, seconds: (performance.now() - start) / 1000 };
    });
    return runs.sort((a, b) => a.seconds - b.seconds)[REPEATS >> 1];
  });
  return {
    rule: name,
    [`made a second from ${SIZES[0]}`]: Math.round(small.made / small.seconds),
    [`made a second from ${SIZES[1]}`]: Math.round(large.made / large.seconds),
    'cost of ten times the input': Number((large.seconds / small.seconds).toFixed(1)),
  };
});
console.log(`The median of ${REPEATS} epochs, by the clock.`);
console.table(table);
