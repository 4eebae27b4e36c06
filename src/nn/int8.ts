// Products with frozen weights in 8 bits, which processors multiply two to four times as fast as float32.
// A few channels of a transformer's states are far larger than the rest, and would leave the others no bits. So both
// sides are first turned by one block-Hadamard matrix, which spreads them out and cancels in the product.
import { range } from '../base/collections.js';
import { Graph, type Tensor } from './graph.js';
import { compile, onDemand, type Program } from './program.js';
import { floats, type Floats, type Value } from './values.js';

export const BLOCK = 32;
/** Without VNNI, pairs of products are added in 16 bits. 2 × 255 × 63 fits, so no processor saturates. */
const WEIGHT_LEVELS = 63;
const STATE_LEVELS = 127;
const STATE_ZERO = 128;
const ONNX_INT8 = 3;

const parity = (bits: number): number => (bits === 0 ? 0 : (bits & 1) ^ parity(bits >> 1));
const HADAMARD = floats(
  range(BLOCK).flatMap((i) => range(BLOCK).map((j) => (parity(i & j) ? -1 : 1) / Math.sqrt(BLOCK))),
  [BLOCK, BLOCK],
);

/** Each row of `x` turned, and the size of one of its `levels`, as `[rows, 1]`. */
function turnRows(x: Tensor, levels: number): { turned: Tensor; step: Tensor } {
  const g = x.graph;
  const blocks = g.op('MatMul', [g.op('Reshape', [x, g.ints(-1, BLOCK)]), g.constant(HADAMARD)]);
  const turned = g.op('Reshape', [blocks, g.op('Shape', [x])]);
  const peak = g.op('Max', [
    g.op('ReduceMax', [turned, g.ints(1)]),
    g.op('Neg', [g.op('ReduceMin', [turned, g.ints(1)])]),
    g.scalar(1e-20),
  ]);
  return { turned, step: g.op('Div', [peak, g.scalar(levels)]) };
}

/** A weight `[out, in]`, or `[in, out]` if not `transposed`, as int8 `[in, out]` with a step for each output. */
function quantiser(transposed: boolean): Program<'levels' | 'steps'> {
  return onDemand(() => {
    const g = new Graph();
    const weight = g.input('weight', 'float32', ['rows', 'columns']);
    const { turned, step } = turnRows(transposed ? weight : g.op('Transpose', [weight]), WEIGHT_LEVELS);
    const steps = g.op('Reshape', [step, g.ints(-1)]);
    const zeros = g.op('Cast', [g.op('Mul', [steps, g.scalar(0)])], { to: ONNX_INT8 });
    return compile(g, {
      levels: g.op('Transpose', [g.op('QuantizeLinear', [turned, steps, zeros], { axis: 0 })]),
      steps,
    });
  });
}

const QUANTISERS = [false, true].map(quantiser);
const quantisedStates = new WeakMap<Tensor, { levels: Tensor; step: Tensor }>();

/** Layers that read the same states share this. */
function quantiseStates(x: Tensor) {
  if (!quantisedStates.has(x)) {
    const g = x.graph;
    const { turned, step } = turnRows(x, STATE_LEVELS);
    const steps = g.op('Reshape', [step, g.ints(-1)]);
    const zeros = g.op('Expand', [stateZero(g), g.op('Shape', [steps])]);
    quantisedStates.set(x, { levels: g.op('QuantizeLinear', [turned, steps, zeros], { axis: 0 }), step });
  }
  return quantisedStates.get(x)!;
}

const stateZero = (g: Graph) => g.constant({ data: Uint8Array.of(STATE_ZERO), shape: [] });

function product(x: Tensor, weight: () => Floats | Promise<Floats>, transposed: boolean): Tensor {
  const g = x.graph;
  const [levels, steps] = g.laterConstants(2, async (): Promise<Value[]> => {
    const quantised = await QUANTISERS[Number(transposed)].run({ weight: await weight() });
    return [quantised.levels, quantised.steps];
  });
  const states = quantiseStates(x);
  // The CPU's kernel multiplies its result by a first scale that has a number for each row.
  return g.op('com.microsoft:MatMulIntegerToFloat', [states.levels, levels, states.step, steps, stateZero(g)]);
}

/** As `linear` with no bias. Both widths must be multiples of `BLOCK`. The weight is read when the graph is compiled. */
export function int8Linear(x: Tensor, weight: () => Floats | Promise<Floats>, transposed: boolean): Tensor {
  return x.graph.differentiable(product(x, weight, transposed), [x, (d) => product(d, weight, !transposed)]);
}
