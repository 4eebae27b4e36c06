// A constant that points into a weight file. Standard operators widen one in fewer bits, and a runtime folds them as it loads.
import type { Graph, Tensor } from './graph.js';
import { BLOCK, ZERO_LEVEL, type StoredTensor } from './weight-file.js';

const ONNX_FLOAT = 1;

/** Adds to `g` what computes the tensor in float32. `external` gives the numbers of one part as they lie in the file. */
export function widened(g: Graph, stored: StoredTensor, external: (part: StoredTensor) => Tensor): Tensor {
  if (!stored.scales) return external(stored);
  const levels = g.op('Cast', [external(stored)], { to: ONNX_FLOAT });
  const scales = g.op('Unsqueeze', [widened(g, stored.scales, external), g.ints(-1)]);
  if (stored.dtype === 'I8') return g.op('Mul', [levels, scales]);
  const high = g.op('Floor', [g.op('Div', [levels, g.scalar(16)])]);
  const low = g.op('Sub', [levels, g.op('Mul', [high, g.scalar(16)])]);
  const blocks = g.op('Sub', [g.op('Concat', [low, high], { axis: 2 }), g.scalar(ZERO_LEVEL)]);
  const [rows, count] = stored.shape;
  return g.op('Reshape', [g.op('Mul', [blocks, scales]), g.ints(rows, count * BLOCK)]);
}
