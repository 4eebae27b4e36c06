import { argmax, range, sum } from '../base/collections.js';
import { dot, rowOf, type Floats } from '../nn/values.js';

/** The best tags for one sentence, by Viterbi's algorithm. It never gives the boundary tag. */
export function bestPath(emissions: readonly Float32Array[], transitions: Floats): number[] {
  const boundary = transitions.shape[0] - 1;
  const moves = range(boundary + 1).map((from) => rowOf(transitions, from));
  let scores = Float64Array.from(moves, (_, tag) => (tag === boundary ? 0 : -Infinity));
  const sources = emissions.map((emission) => {
    const source = new Int32Array(boundary);
    const next = new Float64Array(boundary + 1).fill(-Infinity);
    moves.forEach((move, from) => {
      for (let to = 0; to < boundary; to++) {
        const score = scores[from] + move[to] + emission[to];
        if (score <= next[to]) continue;
        next[to] = score;
        source[to] = from;
      }
    });
    scores = next;
    return source;
  });
  let tag = argmax(scores.map((score, from) => score + moves[from][boundary]));
  const path: number[] = [];
  for (const source of sources.reverse()) {
    path.push(tag);
    tag = source[tag];
  }
  return path.reverse();
}

/**
 * For one sentence, a function that gives the probability that the words from `start` on have `tags`, and that the
 * next does not have the tag `unless`. It sums over all other paths by the forward-backward algorithm.
 */
export function pathShares(emissions: readonly Float32Array[], transitions: Floats) {
  const boundary = transitions.shape[0] - 1;
  const all = range(boundary);
  const move = (from: number, to: number) => transitions.data[from * (boundary + 1) + to];
  const logSum = (term: (tag: number) => number) => {
    const terms = all.map(term);
    const top = Math.max(...terms);
    return top + Math.log(terms.reduce((total, each) => total + Math.exp(each - top), 0));
  };
  const before: number[][] = [];
  const after: number[][] = [];
  const onward = (word: number, from: number, unless?: number) =>
    word === emissions.length - 1
      ? move(from, boundary)
      : logSum((to) => (to === unless ? -Infinity : move(from, to) + emissions[word + 1][to] + after[word + 1][to]));
  emissions.forEach((emission, word) => {
    const arriving = (to: number) =>
      word === 0 ? move(boundary, to) : logSum((from) => before[word - 1][from] + move(from, to));
    before[word] = all.map((to) => arriving(to) + emission[to]);
  });
  for (const word of range(emissions.length).reverse()) after[word] = all.map((from) => onward(word, from));
  const total = logSum((tag) => before[0][tag] + after[0][tag]);
  return (start: number, tags: readonly number[], unless: number): number => {
    let score = before[start][tags[0]];
    for (let i = 1; i < tags.length; i++) score += move(tags[i - 1], tags[i]) + emissions[start + i][tags[i]];
    return Math.exp(score + onward(start + tags.length - 1, tags[tags.length - 1], unless) - total);
  };
}

/** For one sentence, the probability of each tag at each word. The boundary's is 0. */
export function tagShares(emissions: readonly Float32Array[], transitions: Floats): Float32Array[] {
  const boundary = transitions.shape[0] - 1;
  const moves = range(boundary + 1).map((from) => rowOf(transitions, from).map(Math.exp));
  const arrivals = moves.map((_, to) => Float32Array.from(moves, (move) => move[to]));
  const scaled = (values: Float32Array) => {
    const total = sum(values);
    return values.map((value) => value / total);
  };
  const odds = emissions.map((scores) => {
    const top = Math.max(...scores.subarray(0, boundary));
    return scores.map((score, tag) => (tag === boundary ? 0 : Math.exp(score - top)));
  });
  let reached: Float32Array = moves[boundary];
  const before = odds.map((here) => {
    const alpha = scaled(here.map((each, tag) => each * reached[tag]));
    reached = Float32Array.from(arrivals, (arrival) => dot(arrival, alpha));
    return alpha;
  });
  let onward: Float32Array = arrivals[boundary];
  for (const word of range(odds.length).reverse()) {
    before[word] = scaled(before[word].map((alpha, tag) => alpha * onward[tag]));
    const beta = scaled(odds[word].map((each, tag) => each * onward[tag]));
    onward = Float32Array.from(moves, (move) => dot(move, beta));
  }
  return before;
}
