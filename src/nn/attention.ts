import type { Tensor } from './graph.js';

/** Under grouped-query attention there are fewer heads of keys and values, and neighbouring queries share one. */
export interface Heads {
  queries: number;
  keys: number;
  width: number;
}

/** Turns a block's queries, keys and values, side by side in each token's row, into `[tokens, queries × width]`. */
export type Attend = (qkv: Tensor, block: number) => Tensor;

/** Self-attention over one packed sequence. `mask`, `[tokens, tokens]` or one for each head, is added to the scores. */
export function attention(qkv: Tensor, mask: Tensor, { queries, keys, width }: Heads): Tensor {
  const g = qkv.graph;
  const alpha = { float: width ** -0.5 };
  const product = (a: Tensor, b: Tensor, options = {}) => g.op('com.microsoft:FusedMatMul', [a, b], options);
  const swap = (t: Tensor) => g.op('Transpose', [t], { perm: [1, 0, 2] });
  const byHead = (t: Tensor) => swap(g.op('Reshape', [t, g.ints(0, -1, width)])); // [heads, tokens, width]
  const byToken = (t: Tensor) => g.op('Reshape', [swap(t), g.ints(0, -1)]);
  // The queries that share a head of keys are stacked, as if they were more tokens.
  const regrouped = (t: Tensor, heads: number) => (keys === queries ? t : g.op('Reshape', [t, g.ints(heads, -1, 0)]));

  const [apart, k, v] = g.ops('Split', [byHead(qkv), g.ints(queries, keys, keys)], 3, { axis: 0 });
  const q = regrouped(apart, keys);
  const scores = g.op('Add', [regrouped(product(q, k, { transB: 1, alpha }), queries), mask]);
  const shares = regrouped(g.op('Softmax', [scores]), keys);
  const mixed = product(shares, v);
  return g.differentiable(byToken(regrouped(mixed, queries)), [
    qkv,
    (d) => {
      const dMixed = regrouped(byHead(d), keys);
      // The softmax's derivative needs Σ shares·dShares over each row, which equals Σ mixed·dMixed, a shorter sum.
      const expected = g.op('ReduceSum', [g.op('Mul', [mixed, dMixed]), g.ints(2)]);
      const dScores = g.op('Mul', [shares, g.op('Sub', [product(dMixed, v, { transB: 1 }), expected])]);
      const dq = regrouped(product(dScores, k, { alpha }), queries);
      const dk = product(dScores, q, { transA: 1, alpha });
      const dv = product(shares, dMixed, { transA: 1 });
      return byToken(g.op('Concat', [dq, dk, dv], { axis: 0 }));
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
