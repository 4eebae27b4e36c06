// A linear-chain conditional random field (Lafferty et al. 2001).
// A batch is one chain: each sentence is followed by a position that can only take the last tag, the boundary. So there
// is no padding, and the transitions from and to the boundary are the scores for starting and ending a sentence.
import { range } from '../base/collections.js';
import { shared, type Tensor } from './graph.js';
import { floats } from './values.js';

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
