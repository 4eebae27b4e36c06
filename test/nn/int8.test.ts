import { afterEach, expect, test } from '@jest/globals';
import { range, sum } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { packedFeeds, packedLogits } from '../../src/nn/architectures/language-model.js';
import { openLanguageModel } from '../../src/nn/architectures/open-language-model.js';
import { assertOnCuda } from '../../src/nn/cuda.js';
import { engine } from '../../src/nn/engine.js';
import { Graph } from '../../src/nn/graph.js';
import { BLOCK, int8Linear } from '../../src/nn/int8.js';
import { loraLayers } from '../../src/nn/layers.js';
import { crossEntropy } from '../../src/nn/ops.js';
import { compile, releasing } from '../../src/nn/program.js';
import { dot, filled, indices, zeros, type Tensors } from '../../src/nn/values.js';
import type { Precision } from '../../src/base/device.js';
import { DEFAULT_GENERATOR } from '../../src/base/pretrained.js';
import { expectClose } from '../support/numbers.js';
import { pretrained } from '../support/models.js';

afterEach(() => void (engine.precision = 'float32'));

test('the largest products do not saturate, a row of zeros stays one, and CUDA refuses the graph', async () => {
  // One entry in a block turns into a block of equal ones, so every level on both sides is at its limit.
  const spiked = (rows: number) => ({
    data: zeros([rows, 4 * BLOCK]).data.map((_, i) => Number(i % BLOCK === 0)),
    shape: [rows, 4 * BLOCK],
  });
  const g = new Graph();
  const x = spiked(2);
  x.data.fill(0, 4 * BLOCK);
  const y = int8Linear(g.input('x', 'float32', x.shape), () => spiked(BLOCK), true);
  expect(() => assertOnCuda(g)).toThrow('MatMulIntegerToFloat');
  const results = await releasing(await compile(g, { y }), (program) => program.run({ x }));
  expectClose(
    results.y.data,
    range(2 * BLOCK).map((i) => (i < BLOCK ? 4 : 0)),
    1e-4,
  );
});

test("on a pretrained generator, the gradient points where float32's does", async () => {
  const model = openLanguageModel(await pretrained(DEFAULT_GENERATOR, 'generator'));
  const lines = ['refund: I want my money back, please.', 'parcel: where has my order got to?'].map((text) =>
    model.tokenizer.encode(text),
  );
  const tokens = lines.flat();
  const vocabulary = [...new Set([...lines.flat(), ...range(500)])];
  const gradientIn = async (precision: Precision) => {
    engine.precision = precision;
    const g = new Graph();
    const parameters = new Map() as Tensors;
    const shape = [tokens.length - 1, 1];
    const logits = packedLogits(
      model,
      g,
      loraLayers(g, model.weights, { rank: 4, random: new Random(1), parameters }),
      vocabulary,
    );
    const targets = indices(
      tokens.slice(1).map((token) => vocabulary.indexOf(token)),
      shape,
    );
    const gradients = g.gradients(crossEntropy(logits, g.constant(targets), g.constant(filled(shape, () => 1))));
    const program = await compile(
      g,
      Object.fromEntries(Array.from(gradients.values(), (each, i) => [`gradient${i}`, each])),
    );
    const feeds = { ...packedFeeds(model, lines, range(shape[0])), ...Object.fromEntries(parameters) };
    return Object.values(await releasing(program, () => program.run(feeds)));
  };
  const exact = await gradientIn('float32');
  const quick = await gradientIn('int8');
  const product = (a: typeof exact, b: typeof exact) => sum(a.map(({ data }, i) => dot(data, b[i].data)));
  const cosine = product(exact, quick) / Math.sqrt(product(exact, exact) * product(quick, quick));
  expect(cosine).toBeGreaterThan(0.99);
  expect(cosine).toBeLessThan(1 - 1e-6);
});
