// Why a model gave its answer. A word weighs what the answer loses without it (occlusion; Li, Monroe & Jurafsky 2016).
import { range, sum } from '../base/collections.js';
import { lineHash } from '../data/boilerplate.js';
import type { Prediction, Range } from '../data/example.js';
import { tokensOf } from '../data/tokens.js';
import { MOST_CHARACTERS } from './excerpt.js';
import type { WeightedWord } from './model-types.js';

export const SHOWN = { rows: 3, words: 5 };
/**
 * Each try is a prediction. So of a text's `first` words, at most `singly` are tried one by one. While there are more,
 * they are tried in `runs`, of which the heaviest are `kept`.
 */
const TRIED = { first: 200, singly: 32, runs: 8, kept: 3 };

/** `predict` gives calibrated probabilities. The answer is the `labels` if there are any, or else the likeliest label. */
export async function heaviestWords(
  text: string,
  { labels = [], probabilities = {} }: Prediction,
  predict: (texts: string[]) => Promise<Prediction[]>,
  boilerplate: ReadonlySet<string>,
): Promise<WeightedWord[]> {
  const [likeliest] = Object.keys(probabilities).sort((a, b) => probabilities[b] - probabilities[a]);
  const answer = labels.length > 0 ? labels : [likeliest];
  const start = text.slice(0, MOST_CHARACTERS);
  const without = (run: Range[]) =>
    [...run.map((word, i) => start.slice(run[i - 1]?.end, word.start)), start.slice(run.at(-1)?.end)].join(' ');

  async function heaviestOf(runs: Range[][], count: number) {
    const predictions = await predict([[], ...runs].map(without));
    const [whole, ...left] = predictions.map((each) => sum(answer.map((label) => each.probabilities![label])));
    const weighed = runs.map((run, i) => ({ run, weight: (whole - left[i]) / answer.length }));
    return weighed.sort((a, b) => b.weight - a.weight).slice(0, count);
  }

  // A line of boilerplate that lacked a word would pass for the writer's own, so none of its words is tried.
  const own = start.replace(/[^\n]+/g, (line) =>
    boilerplate.has(lineHash(line.trim())) ? ' '.repeat(line.length) : line,
  );
  let words = tokensOf({ text: own }).slice(0, TRIED.first);
  while (words.length > TRIED.singly) {
    const edge = (run: number) => Math.floor((run * words.length) / TRIED.runs);
    const runs = range(TRIED.runs).map((run) => words.slice(edge(run), edge(run + 1)));
    words = (await heaviestOf(runs, TRIED.kept)).flatMap(({ run }) => run).sort((a, b) => a.start - b.start);
  }
  const singles = words.map((word) => [word]);
  const heaviest = await heaviestOf(singles, SHOWN.words);
  // Less than this is rounding, which varies with the runtime.
  return heaviest.filter(({ weight }) => weight > 1e-5).map(({ run: [word], weight }) => ({ ...word, weight }));
}
