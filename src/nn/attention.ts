import type { Graph, Tensor } from './graph.js';

/** Under grouped-query attention there are fewer heads of keys and values, and neighbouring queries share one. */
export interface Heads {
  queries: number;
  keys: number;
  width: number;
}

/** Turns a block's queries, keys and values, side by side in each token's row, into `[tokens, queries × width]`. */
export type Attend = (qkv: Tensor, block: number) => Tensor;

/** How sequences that lie end to end are put in bins of one length, so that attention reads few pairs in vain. */
export interface Bins {
  /** Added to the scores, `[bins, 1, length, length]`; or with one for each head. */
  mask: Tensor;
  /** The token in each slot, `[bins, length]`. */
  tokens: Tensor;
  /** The slot of each token. */
  slots: Tensor;
}

/** The inputs that `binFeeds` gives. */
export function binInputs(g: Graph): Bins {
  return {
    mask: g.input('mask', 'float32', ['bins', 1, 'length', 'length']),
    tokens: g.input('binned', 'int64', ['bins', 'length']),
    slots: g.input('slots', 'int64', ['tokens']),
  };
}

/** Self-attention within each of the sequences. */
export function attention(qkv: Tensor, bins: Bins, { queries, keys, width }: Heads): Tensor {
  const g = qkv.graph;
  const alpha = { float: width ** -0.5 };
  const product = (a: Tensor, b: Tensor, options = {}) => g.op('com.microsoft:FusedMatMul', [a, b], options);
  const swap = (t: Tensor) => g.op('Transpose', [t], { perm: [0, 2, 1, 3] });
  // [bins, heads, length, width]. A spare slot sees only spare slots, so nothing flows from it to a token.
  const byHead = (t: Tensor) => swap(g.op('Reshape', [g.op('Gather', [t, bins.tokens]), g.ints(0, 0, -1, width)]));
  const byToken = (t: Tensor) => g.op('Gather', [g.op('Flatten', [swap(t)], { axis: 2 }), bins.slots]);
  // The queries that share a head of keys are stacked, as if they were more tokens.
  const regrouped = (t: Tensor, heads: number) =>
    keys === queries ? t : g.op('Reshape', [t, g.ints(0, heads, -1, 0)]);

  const [apart, k, v] = g.ops('Split', [byHead(qkv), g.ints(queries, keys, keys)], 3, { axis: 1 });
  const q = regrouped(apart, keys);
  const scores = g.op('Add', [regrouped(product(q, k, { transB: 1, alpha }), queries), bins.mask]);
  const shares = regrouped(g.op('Softmax', [scores]), keys);
  const mixed = product(shares, v);
  return g.differentiable(byToken(regrouped(mixed, queries)), [
    qkv,
    (d) => {
      const dMixed = regrouped(byHead(d), keys);
      // The softmax's derivative needs Σ shares·dShares over each row, which equals Σ mixed·dMixed, a shorter sum.
      const expected = g.op('ReduceSum', [g.op('Mul', [mixed, dMixed]), g.ints(3)]);
      const dScores = g.op('Mul', [shares, g.op('Sub', [product(dMixed, v, { transB: 1 }), expected])]);
      const dq = regrouped(product(dScores, k, { alpha }), queries);
      const dk = product(dScores, q, { transA: 1, alpha });
      const dv = product(shares, dMixed, { transA: 1 });
      return byToken(g.op('Concat', [dq, dk, dv], { axis: 1 }));
    },
  ]);
}

/**
 * Self-attention for inference on padded rows, in standard operators only. `qkv` has the rows end to end, `batch` is
 * the int64 pair of rows and tokens, and `mask` broadcasts to `[rows, heads, tokens, tokens]`.
 */
export function paddedAttention(qkv: Tensor, mask: Tensor, batch: Tensor, { queries, width }: Heads): Tensor {
  const g = qkv.graph;
  const transposed = (t: Tensor, ...perm: number[]) => g.op('Transpose', [t], { perm });
  const byHead = g.op('Reshape', [qkv, g.op('Concat', [batch, g.ints(3 * queries, width)], { axis: 0 })]);
  const [q, k, v] = g.ops('Split', [transposed(byHead, 0, 2, 1, 3)], 3, { axis: 1, num_outputs: 3 });
  const scores = g.op('Mul', [g.op('MatMul', [q, transposed(k, 0, 1, 3, 2)]), g.scalar(width ** -0.5)]);
  const mixed = g.op('MatMul', [g.op('Softmax', [g.op('Add', [scores, mask])]), v]);
  return g.op('Reshape', [transposed(mixed, 0, 2, 1, 3), g.ints(-1, queries * width)]);
}

/**
 * Rotary positions (Su et al. 2021): turns the two halves of each head of `x [tokens, heads × width]` against each
 * other. `cos` and `sin` are `[tokens, 1, 2, width / 2]`, and `sin` is negated in its first half.
 */
export function rotate(x: Tensor, cos: Tensor, sin: Tensor, width: number): Tensor {
  const g = x.graph;
  const turn = (t: Tensor, sign: 'Add' | 'Sub') => {
    const halves = g.op('Reshape', [t, g.ints(0, -1, 2, width / 2)]);
    const crossed = g.op('Gather', [halves, g.ints(1, 0)], { axis: 2 });
    return g.op('Reshape', [g.op(sign, [g.op('Mul', [halves, cos]), g.op('Mul', [crossed, sin])]), g.ints(0, -1)]);
  };
  return g.differentiable(turn(x, 'Add'), [x, (d) => turn(d, 'Sub')]);
}
