import { expect, test } from '@jest/globals';
import { argmax, range, sum } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { BOUNDARY, forbiddenMoves } from '../../src/inference/tags.js';
import { bestPath, pathShares, tagShares } from '../../src/inference/viterbi.js';
import { crfLoss } from '../../src/nn/crf.js';
import { Graph } from '../../src/nn/graph.js';
import { MASKED } from '../../src/nn/packing.js';
import { compile, releasing } from '../../src/nn/program.js';
import { addTo, floats, rowOf } from '../../src/nn/values.js';
import { expectClose, noise } from '../support/numbers.js';

const TAGS = ['O', 'B-x', 'I-x', 'B-y', 'I-y', BOUNDARY];
const EDGE = TAGS.length - 1;

const isValid = (path: number[]) =>
  path.every((tag, i) => !TAGS[tag].startsWith('I-') || (i > 0 && TAGS[path[i - 1]].slice(2) === TAGS[tag].slice(2)));
const allPaths = (length: number): number[][] =>
  length === 0 ? [[]] : allPaths(length - 1).flatMap((path) => range(EDGE).map((tag) => [...path, tag]));

test.each(range(8))(
  'the likelihood, the best path and the probability of a mention equal brute force, case %i',
  async (seed) => {
    const random = new Random('crf', seed);
    const transitions = noise([TAGS.length, TAGS.length], random);
    addTo(transitions.data, forbiddenMoves(TAGS).data);

    const sentences = range(3).map(() => {
      const emissions = range(1 + random.int(4)).map(() => noise([TAGS.length], random).data.map((value) => 3 * value));
      const paths = allPaths(emissions.length).filter(isValid);
      const scores = paths.map((path) =>
        sum([...path, EDGE].map((tag, i) => rowOf(transitions, path[i - 1] ?? EDGE)[tag] + (emissions[i]?.[tag] ?? 0))),
      );
      expect(bestPath(emissions, transitions)).toEqual(paths[argmax(scores)]);
      const start = random.int(emissions.length);
      const mention = [1, 2].slice(0, emissions.length > 3 ? 2 : 1);
      const first = Math.min(start, emissions.length - mention.length);
      const holds = (path: number[]) =>
        mention.every((tag, i) => path[first + i] === tag) && path[first + mention.length] !== 2;
      expect(pathShares(emissions, transitions)(first, mention, 2)).toBeCloseTo(
        sum(scores.filter((_, i) => holds(paths[i])).map(Math.exp)) / sum(scores.map(Math.exp)),
        5,
      );
      const holding = (word: number, tag: number) => sum(scores.filter((_, i) => paths[i][word] === tag).map(Math.exp));
      const expected = emissions.flatMap((_, word) =>
        TAGS.map((_, tag) => holding(word, tag) / sum(scores.map(Math.exp))),
      );
      expectClose(
        tagShares(emissions, transitions).flatMap((each) => [...each]),
        expected,
        1e-5,
      );
      const gold = random.int(paths.length);
      return { emissions, gold: paths[gold], loss: Math.log(sum(scores.map(Math.exp))) - scores[gold] };
    });

    const chain = sentences.flatMap(({ emissions }) => [
      ...emissions.map((row) => [...row.subarray(0, EDGE), MASKED]),
      TAGS.map((_, tag) => (tag === EDGE ? random.normal() : MASKED)),
    ]);
    const gold = sentences
      .flatMap((sentence) => [...sentence.gold, EDGE])
      .map((right) => TAGS.map((_, tag) => Number(tag === right)));
    const g = new Graph();
    const matrix = (rows: number[][]) => g.constant(floats(rows.flat(), [rows.length, TAGS.length]));
    const program = await compile(g, {
      loss: crfLoss(matrix(chain), g.constant(transitions), matrix(gold), TAGS.length),
    });
    const { loss } = await releasing(program, () => program.run({}));
    expect(loss.data[0]).toBeCloseTo(sum(sentences.map((sentence) => sentence.loss)), 3);
  },
);

test('emissions that favour an invalid sequence still give a valid one', () => {
  const wanting = (tag: string) => Float32Array.from(TAGS, (each) => (each === tag ? 50 : 0));
  const path = bestPath(['I-x', 'I-y', 'O', 'I-x'].map(wanting), forbiddenMoves(TAGS));
  expect(path).toHaveLength(4);
  expect(isValid(path)).toBe(true);
});
