import type { Tensor } from './graph.js';
import { gather, reshape } from './ops.js';

/** For each row of the int64 `grid [groups, members]`, the largest in each column of those rows of `x [rows, width]`. */
export function largestOver(x: Tensor, grid: Tensor): Tensor {
  const g = x.graph;
  const shape = g.op('Concat', [g.op('Shape', [grid]), g.ints(-1)], { axis: 0 });
  const members = reshape(gather(x, g.op('Reshape', [grid, g.ints(-1)])), shape);
  const peaks = g.op('ReduceMax', [members, g.ints(1)]);
  return g.differentiable(g.op('Squeeze', [peaks, g.ints(1)]), [
    members,
    (d) => {
      // Members that tie share the gradient.
      const wins = g.op('Where', [g.op('Less', [members, peaks]), g.scalar(0), g.scalar(1)]);
      const each = g.op('Div', [g.op('Unsqueeze', [d, g.ints(1)]), g.op('ReduceSum', [wins, g.ints(1)])]);
      return g.op('Mul', [wins, each]);
    },
  ]);
}
