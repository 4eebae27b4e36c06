// The differentiable operations. Each gives its result, then its derivative by each input, where `d` is the gradient
// of the result. An operand may be broadcast only if it does not depend on a parameter.
import { shared, type Pullback, type Tensor } from './graph.js';

const ONNX_INT32 = 6;

export function add(a: Tensor, b: Tensor): Tensor {
  return a.graph.differentiable(a.graph.op('Add', [a, b]), [a, (d) => d], [b, (d) => d]);
}

export function multiply(a: Tensor, b: Tensor): Tensor {
  const g = a.graph;
  return g.differentiable(g.op('Mul', [a, b]), [a, (d) => g.op('Mul', [d, b])], [b, (d) => g.op('Mul', [d, a])]);
}

export function exp(x: Tensor): Tensor {
  const y = x.graph.op('Exp', [x]);
  return x.graph.differentiable(y, [x, (d) => x.graph.op('Mul', [d, y])]);
}

export function tanh(x: Tensor): Tensor {
  const g = x.graph;
  const y = g.op('Tanh', [x]);
  return g.differentiable(y, [x, (d) => g.op('Mul', [d, g.op('Sub', [g.scalar(1), g.op('Mul', [y, y])])])]);
}

/** The larger of `x` and a fixed `floor`. */
export function atLeast(x: Tensor, floor: Tensor): Tensor {
  const g = x.graph;
  const toInput = (d: Tensor) => g.op('Where', [g.op('Less', [x, floor]), g.scalar(0), d]);
  return g.differentiable(g.op('Max', [x, floor]), [x, toInput]);
}

/** The sum of all entries, as a scalar. */
export function total(x: Tensor): Tensor {
  const g = x.graph;
  return g.differentiable(g.op('ReduceSum', [x], { keepdims: 0 }), [x, (d) => g.op('Expand', [d, g.op('Shape', [x])])]);
}

/** `x [rows, in] · weight + bias [out]`. The weight is `[in, out]`, or `[out, in]` if `transposed`. */
export function linear(x: Tensor, weight: Tensor, bias?: Tensor, transposed = false): Tensor {
  const g = x.graph;
  return g.differentiable(
    g.op('Gemm', bias ? [x, weight, bias] : [x, weight], { transB: Number(transposed) }),
    [x, (d) => g.op('Gemm', [d, weight], { transB: Number(!transposed) })],
    [weight, (d) => g.op('Gemm', transposed ? [d, x] : [x, d], { transA: 1 })],
    [bias, (d) => g.op('ReduceSum', [d, g.ints(0)], { keepdims: 0 })],
  );
}

/** The chosen rows of a matrix. `rows` is an int64 vector, and may repeat a row. */
export function gather(x: Tensor, rows: Tensor): Tensor {
  const g = x.graph;
  return g.differentiable(g.op('Gather', [x, rows]), [
    x,
    (d) => {
      const nothing = g.op('ConstantOfShape', [g.op('Shape', [x])]);
      // ScatterND would be simpler, but its threads race when they add to the same row.
      // WebGPU expands int32, but not int64.
      const narrow = g.op('Cast', [rows], { to: ONNX_INT32 });
      const targets = g.op('Expand', [g.op('Unsqueeze', [narrow, g.ints(1)]), g.op('Shape', [d])]);
      return g.op('ScatterElements', [nothing, targets, d], { axis: 0, reduction: 'add' });
    },
  ]);
}

export function reshape(x: Tensor, shape: Tensor): Tensor {
  const g = x.graph;
  return g.differentiable(g.op('Reshape', [x, shape]), [x, (d) => g.op('Reshape', [d, g.op('Shape', [x])])]);
}

/** Joins tensors along their last axis, on which they have the given `widths`, or else all the same. */
export function concat(parts: Tensor[], widths?: number[]): Tensor {
  const g = parts[0].graph;
  const pieces = shared((d) =>
    widths
      ? g.ops('Split', [d, g.ints(...widths)], parts.length, { axis: -1 })
      : g.ops('Split', [d], parts.length, { axis: -1, num_outputs: parts.length }),
  );
  return g.differentiable(
    g.op('Concat', parts, { axis: -1 }),
    ...parts.map((part, i): Pullback => [part, (d) => pieces(d)[i]]),
  );
}

/** Cuts a matrix into parts of the given `widths`, side by side. */
export function split(x: Tensor, widths: number[]): Tensor[] {
  const g = x.graph;
  const whole = widths.reduce((a, b) => a + b);
  return g.ops('Split', [x, g.ints(...widths)], widths.length, { axis: 1 }).map((part, i) => {
    const before = widths.slice(0, i).reduce((a, b) => a + b, 0);
    return g.differentiable(part, [x, (d) => g.op('Pad', [d, g.ints(0, before, 0, whole - before - widths[i])])]);
  });
}

/** `x [rows, width]`, each row brought to mean 0 and variance 1, then scaled and shifted. */
export function layerNorm(x: Tensor, scale: Tensor, shift: Tensor, epsilon: number): Tensor {
  const g = x.graph;
  const [y, mean, inverseSd] = g.ops('LayerNormalization', [x, scale, shift], 3, { epsilon: { float: epsilon } });
  const standardised = shared(() => g.op('Mul', [g.op('Sub', [x, mean]), inverseSd]));
  const rowMeans = (t: Tensor) => g.op('ReduceMean', [t, g.ints(1)]);
  const columnSums = (t: Tensor) => g.op('ReduceSum', [t, g.ints(0)], { keepdims: 0 });
  const toInput = (d: Tensor) => {
    // With z standardised and e = d·scale: (e - mean(e) - z·mean(e·z)) / sd
    const z = standardised(d);
    const e = g.op('Mul', [d, scale]);
    const along = g.op('Mul', [z, rowMeans(g.op('Mul', [e, z]))]);
    return g.op('Mul', [g.op('Sub', [g.op('Sub', [e, rowMeans(e)]), along]), inverseSd]);
  };
  return g.differentiable(
    y,
    [x, toInput],
    [scale, (d) => columnSums(g.op('Mul', [d, standardised(d)]))],
    [shift, columnSums],
  );
}

/** `x [rows, width]`, each row brought to a mean square of 1, then scaled. The scale does not train. */
export function rmsNorm(x: Tensor, scale: Tensor, epsilon: number): Tensor {
  const g = x.graph;
  const [y, inverse] = g.ops('SimplifiedLayerNormalization', [x, scale], 2, { epsilon: { float: epsilon } });
  const toInput = (d: Tensor) => {
    // With z = x / rms and e = d·scale: (e - z·mean(e·z)) / rms
    const z = g.op('Mul', [x, inverse]);
    const e = g.op('Mul', [d, scale]);
    const along = g.op('Mul', [z, g.op('ReduceMean', [g.op('Mul', [e, z]), g.ints(1)])]);
    return g.op('Mul', [g.op('Sub', [e, along]), inverse]);
  };
  return g.differentiable(y, [x, toInput]);
}

/** Each row of a matrix at length 1. */
export function unitRows(x: Tensor): Tensor {
  const g = x.graph;
  const length = g.op('ReduceL2', [x, g.ints(1)]);
  const y = g.op('Div', [x, length]);
  const along = (d: Tensor) => g.op('Mul', [y, g.op('ReduceSum', [g.op('Mul', [d, y]), g.ints(1)])]);
  return g.differentiable(y, [x, (d) => g.op('Div', [g.op('Sub', [d, along(d)]), length])]);
}

/** BERT's activation: x·Φ(x), whose slope is Φ(x) + x·φ(x). */
export function gelu(x: Tensor): Tensor {
  const g = x.graph;
  const times = (t: Tensor, factor: number) => g.op('Mul', [t, g.scalar(factor)]);
  return g.differentiable(g.op('Gelu', [x]), [
    x,
    (d) => {
      const u = times(x, Math.SQRT1_2);
      const cumulative = g.op('Add', [times(g.op('Erf', [u]), 0.5), g.scalar(0.5)]);
      const bell = g.op('Exp', [g.op('Mul', [u, g.op('Neg', [u])])]);
      return g.op('Mul', [d, g.op('Add', [cumulative, times(g.op('Mul', [u, bell]), 1 / Math.sqrt(Math.PI))])]);
    },
  ]);
}

/** GPT-2's activation: y = x·s, where s = σ(x·(a + b·x²)). Its slope is s + y·(1 - s)·(a + 3b·x²). */
export function geluTanh(x: Tensor): Tensor {
  const g = x.graph;
  const a = Math.sqrt(8 / Math.PI);
  const b = 0.044715 * a;
  const y = g.op('com.microsoft:FastGelu', [x]);
  return g.differentiable(y, [
    x,
    (d) => {
      const square = g.op('Mul', [x, x]);
      const quadratic = (factor: number) => g.op('Add', [g.op('Mul', [square, g.scalar(factor)]), g.scalar(a)]);
      const s = g.op('Sigmoid', [g.op('Mul', [x, quadratic(b)])]);
      const rest = g.op('Mul', [g.op('Mul', [y, g.op('Sub', [g.scalar(1), s])]), quadratic(3 * b)]);
      return g.op('Mul', [d, g.op('Add', [s, rest])]);
    },
  ]);
}

/** Llama's activation: y = x·σ(x), whose slope is σ(x) + y·(1 - σ(x)). */
export function silu(x: Tensor): Tensor {
  const g = x.graph;
  const s = g.op('Sigmoid', [x]);
  const y = g.op('Mul', [x, s]);
  const slope = () => g.op('Add', [s, g.op('Mul', [y, g.op('Sub', [g.scalar(1), s])])]);
  return g.differentiable(y, [x, (d) => g.op('Mul', [d, slope()])]);
}

/** Σ weight · -log softmax(logits)[target]. `targets` (int64) and `weights` are `[rows, 1]`. */
export function crossEntropy(logits: Tensor, targets: Tensor, weights: Tensor): Tensor {
  const g = logits.graph;
  const logShares = g.op('LogSoftmax', [logits]);
  const picked = g.op('GatherElements', [logShares, targets], { axis: 1 });
  const loss = g.op('Neg', [g.op('ReduceSum', [g.op('Mul', [picked, weights])], { keepdims: 0 })]);
  return g.differentiable(loss, [
    logits,
    (d) => {
      const scaled = g.op('Mul', [weights, d]);
      const shares = g.op('Mul', [g.op('Exp', [logShares]), scaled]);
      return g.op('ScatterElements', [shares, targets, g.op('Neg', [scaled])], { axis: 1, reduction: 'add' });
    },
  ]);
}

/** -Σ targets · log softmax(logits). A row of `targets` is a distribution over the columns, times the row's weight. */
export function softCrossEntropy(logits: Tensor, targets: Tensor): Tensor {
  const g = logits.graph;
  const logShares = g.op('LogSoftmax', [logits]);
  const loss = g.op('Neg', [g.op('ReduceSum', [g.op('Mul', [logShares, targets])], { keepdims: 0 })]);
  const expected = () => g.op('Mul', [g.op('Exp', [logShares]), g.op('ReduceSum', [targets, g.ints(1)])]);
  return g.differentiable(loss, [logits, (d) => g.op('Mul', [g.op('Sub', [expected(), targets]), d])]);
}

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
