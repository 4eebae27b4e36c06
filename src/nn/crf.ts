// A linear-chain conditional random field (Lafferty et al. 2001).
// A batch is one chain: each sentence is followed by a position that can only take the last tag, the boundary. So there
// is no padding, and the transitions from and to the boundary are the scores for starting and ending a sentence.
import { argmax, range, sum } from '../base/collections.js';
import { shared, type Tensor } from './graph.js';
import { dot, floats, rowOf, type Floats } from './values.js';

/**
 * The negative log-likelihood of `gold`, which is one-hot, or has each position's probabilities. It and `emissions` are `[positions, tags]`, and
 * `transitions` is `[from, to]`. A score of `MASKED` forbids a tag or a transition.
 */
export function crfLoss(emissions: Tensor, transitions: Tensor, gold: Tensor, tags: number): Tensor {
  const g = emissions.graph;
  const total = (t: Tensor) => g.op('ReduceSum', [t], { keepdims: 0 });
  const boundary = g.constant(
    floats(
      range(tags).map((tag) => Number(tag === tags - 1)),
      [1, tags],
    ),
  );
  const previous = (rows: Tensor) =>
    g.op('Concat', [boundary, g.op('Slice', [rows, g.ints(0), g.ints(-1)])], { axis: 0 });
  const matrix = (scanned: Tensor) => g.op('Reshape', [scanned, g.ints(0, -1)]);

  // The forward algorithm on probabilities, brought back to a sum of 1 at each position.
  const peaks = g.op('ReduceMax', [emissions, g.ints(1)]);
  const odds = g.op('Exp', [g.op('Sub', [emissions, peaks])]);
  const moves = g.op('Exp', [transitions]);
  const forward = g.subgraph(2, (before, here) => {
    const reached = g.op('Mul', [g.op('MatMul', [before, moves]), here]);
    const scale = g.op('ReduceSum', [reached]);
    const alpha = g.op('Div', [reached, scale]);
    return [alpha, alpha, scale];
  });
  const [, alphas, scales] = g.ops('Scan', [boundary, odds], 3, { body: forward, num_scan_inputs: 1 }).map(matrix);

  const allowed = g.op('Sign', [moves]);
  const goldMoves = g.op('Mul', [g.op('Gemm', [previous(gold), gold], { transA: 1 }), allowed]);
  const goldScore = g.op('Add', [
    total(g.op('Mul', [g.op('Sub', [emissions, peaks]), gold])),
    total(g.op('Mul', [transitions, goldMoves])),
  ]);
  const loss = g.op('Sub', [total(g.op('Log', [scales])), goldScore]);

  // Each gradient is what the model expects, by the backward algorithm, less what the gold path has.
  const scaledOdds = g.op('Div', [odds, scales]);
  const betas = shared(() => {
    const body = g.subgraph(2, (beta, here) => [g.op('Gemm', [g.op('Mul', [beta, here]), moves], { transB: 1 }), beta]);
    const backwards = { body, num_scan_inputs: 1, scan_input_directions: [1], scan_output_directions: [1] };
    return matrix(g.ops('Scan', [boundary, scaledOdds], 2, backwards)[1]);
  });
  const expectedMoves = (d: Tensor) =>
    g.op('Mul', [moves, g.op('Gemm', [previous(alphas), g.op('Mul', [scaledOdds, betas(d)])], { transA: 1 })]);
  return g.differentiable(
    loss,
    [emissions, (d) => g.op('Mul', [g.op('Sub', [g.op('Mul', [alphas, betas(d)]), gold]), d])],
    [transitions, (d) => g.op('Mul', [g.op('Sub', [expectedMoves(d), goldMoves]), d])],
  );
}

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
