import { expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { attention, rotate } from '../../src/nn/attention.js';
import { binaryCrossEntropy } from '../../src/nn/ops.js';
import { crfLoss } from '../../src/nn/crf.js';
import { assertOnCuda } from '../../src/nn/cuda.js';
import { Graph, type Tensor } from '../../src/nn/graph.js';
import { lstm } from '../../src/nn/lstm.js';
import * as ops from '../../src/nn/ops.js';
import { binFeeds, MASKED } from '../../src/nn/packing.js';
import { compile, releasing } from '../../src/nn/program.js';
import { floats, indices } from '../../src/nn/values.js';
import { forWebGpu } from '../../src/nn/webgpu/operators.js';
import { expectClose, noise } from '../support/numbers.js';

/** `p` makes a parameter of a shape. */
type Case = (p: (...shape: number[]) => Tensor, g: Graph) => Tensor;

function binsOf(g: Graph, lengths: number[], causal: boolean) {
  const { mask, binned, slots } = binFeeds(lengths, causal);
  return { mask: g.constant(mask), tokens: g.constant(binned), slots: g.constant(slots) };
}

const CHAIN = [0, 1, 2, 1, 2];
const byTag = (entry: (gold: number, tag: number) => number) =>
  floats(
    CHAIN.flatMap((gold) => range(3).map((tag) => entry(gold, tag))),
    [CHAIN.length, 3],
  );

// An operation without a case here does not compile.
const CASES: Record<keyof typeof ops, Case> & Record<string, Case> = {
  largestOver: (p, g) => ops.largestOver(p(4, 2), g.constant(indices([0, 1, 2, 3], [2, 2]))),
  add: (p) => ops.add(p(2, 3), p(2, 3)),
  multiply: (p) => ops.multiply(p(2, 3), p(2, 3)),
  total: (p) => ops.total(p(2, 3)),
  linear: (p) => ops.linear(p(2, 3), p(3, 4), p(4)),
  transposed: (p) => ops.linear(p(2, 3), p(4, 3), undefined, true),
  gather: (p, g) => ops.gather(p(4, 3), g.ints(2, 0, 2)),
  reshape: (p, g) => ops.reshape(p(2, 3), g.ints(3, -1)),
  concat: (p) => ops.concat([p(2, 3), p(2, 3)]),
  split: (p) => ops.concat(ops.split(p(2, 6), [1, 2, 3]).reverse(), [3, 2, 1]),
  tanh: (p) => ops.tanh(p(2, 3)),
  layerNorm: (p) => ops.layerNorm(p(3, 5), p(5), p(5), 1e-5),
  unitRows: (p) => ops.unitRows(p(3, 4)),
  gelu: (p) => ops.gelu(p(4, 5)),
  geluTanh: (p) => ops.geluTanh(p(4, 5)),
  exp: (p) => ops.exp(p(2, 3)),
  atLeast: (p, g) => ops.atLeast(p(3, 2), g.constant(floats([-9, 9]))),
  silu: (p) => ops.silu(p(4, 5)),
  rmsNorm: (p, g) => ops.rmsNorm(p(3, 4), g.constant(floats([1, -2, 0.5, 1.5])), 1e-5),
  'uneven concat': (p) => ops.concat([p(2, 3), p(2, 1)], [3, 1]),
  attention: (p, g) => attention(p(5, 18), binsOf(g, [1, 3, 1], true), { queries: 2, keys: 2, width: 3 }),
  'grouped attention': (p, g) => attention(p(5, 16), binsOf(g, [2, 3], false), { queries: 4, keys: 2, width: 2 }),
  rotate(p, g) {
    const table = (of: (angle: number) => number) => g.constant(floats([-1, -0.3, 1, 0.3].map(of), [1, 1, 2, 2]));
    return rotate(p(2, 8), table(Math.cos), table(Math.sin), 4);
  },
  crossEntropy: (p, g) =>
    ops.crossEntropy(p(3, 4), g.constant(indices([1, 3, 1], [3, 1])), g.constant(floats([1, 0.5, 2], [3, 1]))),
  softCrossEntropy: (p, g) => ops.softCrossEntropy(p(2, 3), g.constant(floats([0.2, 0.1, 0, 0, 1, 1], [2, 3]))),
  binaryCrossEntropy: (p, g) =>
    binaryCrossEntropy(p(2, 2), g.constant(floats([3, 0, 0.2, 0], [2, 2])), g.constant(floats([0, 1, 0.8, 2], [2, 2]))),
  lstm: (p) => lstm(p(4, 2, 12), p(3, 12), 3),
  crfLoss(p, g) {
    const emissions = ops.add(p(5, 3), g.constant(byTag((gold, tag) => ((gold === 2) === (tag === 2) ? 0 : MASKED))));
    return crfLoss(emissions, p(3, 3), g.constant(byTag((gold, tag) => Number(gold === tag))), 3);
  },
  'crfLoss on soft labels'(p, g) {
    const emissions = ops.add(p(5, 3), g.constant(byTag((gold, tag) => ((gold === 2) === (tag === 2) ? 0 : MASKED))));
    const transitions = ops.add(p(3, 3), g.constant(floats([0, MASKED, 0, 0, 0, 0, 0, 0, 0], [3, 3])));
    const soft = byTag((gold, tag) => (gold === 2 || tag === 2 ? Number(gold === tag) : gold === tag ? 0.7 : 0.3));
    return crfLoss(emissions, transitions, g.constant(soft), 3);
  },
  reused(p) {
    const x = p(3, 3);
    return ops.linear(ops.gelu(x), x);
  },
};

test.each(Object.entries(CASES))('the gradient of %s equals finite differences', async (name, build) => {
  const g = new Graph();
  const random = new Random(name);
  const values: Record<string, ReturnType<typeof noise>> = {};
  const parameter = (...shape: number[]) => {
    const key = `p${Object.keys(values).length}`;
    values[key] = noise(shape, random);
    return g.parameter(key, shape);
  };
  const result = build(parameter, g);
  // Random weights on the result, so that no error can cancel in the sum.
  const { shape } = await releasing(
    await compile(g, { result }),
    async (program) => (await program.run(values)).result,
  );
  const loss = ops.total(ops.multiply(result, g.constant(noise([...shape], random))));
  const gradients = Object.fromEntries(Array.from(g.gradients(loss), ([key, tensor]) => [`d${key}`, tensor]));

  assertOnCuda(g);

  await releasing(await compile<string>(g, { loss, ...gradients }), async (program) => {
    const exact = await program.run(values);
    for (const [key, { data }] of Object.entries(values)) {
      const slopes: number[] = [];
      for (const [i, value] of [...data].entries()) {
        const lossAt = async (x: number) => ((data[i] = x), (await program.run(values)).loss.data[0]);
        slopes.push(((await lossAt(value + 0.01)) - (await lossAt(value - 0.01))) / 0.02);
        data[i] = value;
      }
      expect(Math.max(...slopes.map(Math.abs))).toBeGreaterThan(0.01);
      expectClose(exact[`d${key}`].data, slopes, 2e-3);
    }

    forWebGpu(g);
    const rewritten = await releasing(await compile<string>(g, gradients), (other) => other.run(values));
    for (const key of Object.keys(gradients)) expectClose(rewritten[key].data, exact[key].data, 1e-4);
  });
});

test('a parameter that the loss does not depend on is named', () => {
  const g = new Graph();
  g.parameter('idle', [1]);
  expect(() => g.gradients(ops.total(g.parameter('used', [1])))).toThrow('idle');
});
