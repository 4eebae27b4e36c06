// How near a text lies to the rows that a network was taught.
import type { Tensor } from '../nn/graph.js';
import { linear, multiply, unitRows } from '../nn/ops.js';
import type { Tensors } from '../nn/values.js';

/** A text that is nearer to an off-topic anchor than to any class loses this many times the difference. */
const OFF_TOPIC_PENALTY = 2;

/** `[texts]`, if the network has anchors. */
export function closenessOf(parameters: Tensors, pooled: Tensor): Tensor | undefined {
  const g = pooled.graph;
  const [own, offTopic] = ['head.anchors', 'head.offTopic'].map((name) => {
    const anchors = parameters.get(name);
    const cosines = anchors && linear(unitRows(pooled), g.constant(anchors), undefined, true);
    return cosines && g.op('ReduceMax', [cosines, g.ints(1)], { keepdims: 0 });
  });
  if (!own || !offTopic) return own;
  const excess = g.op('Relu', [g.op('Sub', [offTopic, own])]);
  return g.op('Sub', [own, multiply(excess, g.scalar(OFF_TOPIC_PENALTY))]);
}
