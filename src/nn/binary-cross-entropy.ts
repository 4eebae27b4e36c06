import type { Tensor } from './graph.js';

/** -Σ (positives · log σ(logits) + negatives · log σ(-logits)). The two weights have the shape of the logits. */
export function binaryCrossEntropy(logits: Tensor, positives: Tensor, negatives: Tensor): Tensor {
  const g = logits.graph;
  const weights = g.op('Add', [positives, negatives]);
  // softplus(x) = max(x, 0) - log σ(|x|), which cannot overflow.
  const excess = g.op('Log', [g.op('Sigmoid', [g.op('Abs', [logits])])]);
  const softplus = g.op('Sub', [g.op('Max', [logits, g.scalar(0)]), excess]);
  const losses = g.op('Sub', [g.op('Mul', [weights, softplus]), g.op('Mul', [positives, logits])]);
  const slope = () => g.op('Sub', [g.op('Mul', [weights, g.op('Sigmoid', [logits])]), positives]);
  return g.differentiable(g.op('ReduceSum', [losses], { keepdims: 0 }), [logits, (d) => g.op('Mul', [slope(), d])]);
}
