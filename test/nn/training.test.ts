import { expect, test } from '@jest/globals';
import { UNTRACKED, type Job } from '../../src/base/job.js';
import { Random } from '../../src/base/random.js';
import { Graph } from '../../src/nn/graph.js';
import { minimise } from '../../src/nn/lbfgs.js';
import { crossEntropy, linear } from '../../src/nn/ops.js';
import { loadTensors, saveTensors, TensorFile } from '../../src/nn/safetensors.js';
import { train } from '../../src/nn/train.js';
import { filled, floats, indices, rowOf, zeros } from '../../src/nn/values.js';
import { expectClose, noise } from '../support/numbers.js';

/** Learns whether the first of three numbers is positive. */
async function learnSign(job: Job, seen: number[] = []) {
  const g = new Graph();
  const parameters = new Map([['weight', zeros([3, 2])]]);
  const logits = linear(g.input('x', 'float32', [16, 3]), g.parameter('weight', [3, 2]));
  const loss = crossEntropy(logits, g.input('y', 'int64', [16, 1]), g.constant(filled([16, 1], () => 1 / 16)));
  const batch = (step: number) => {
    seen.push(step);
    const x = noise([16, 3], new Random(step));
    return {
      x,
      y: indices(
        Array.from({ length: 16 }, (_, i) => Number(rowOf(x, i)[0] > 0)),
        [16, 1],
      ),
    };
  };
  const losses = await train(
    { loss, parameters, steps: 60, batch, rate: () => 0.2, warmUp: 0.1, weightDecay: 0.01, clipNorm: 1 },
    job,
  );
  return { losses, parameters };
}

test('training lowers the loss, and goes on from a checkpoint to the same bytes', async () => {
  const checkpoints: Uint8Array[] = [];
  const whole = await learnSign({ ...UNTRACKED, checkpoint: async (save) => void checkpoints.push(await save()) });
  expect(whole.losses[59]).toBeLessThan(whole.losses[0] / 3);

  const seen: number[] = [];
  const resumed = await learnSign({ ...UNTRACKED, restore: () => Promise.resolve(checkpoints[24]) }, seen);
  expect(seen[0]).toBe(25);
  expect(resumed).toEqual(whole);
});

test("L-BFGS finds the minimum of Rosenbrock's valley", async () => {
  const valley = ([x, y]: Float32Array) =>
    Promise.resolve({
      loss: (1 - x) ** 2 + 100 * (y - x * x) ** 2,
      gradient: Float32Array.of(2 * (x - 1) - 400 * x * (y - x * x), 200 * (y - x * x)),
    });
  expectClose(await minimise(valley, Float32Array.of(0, 0)), [1, 1], 1e-3);
});

test('saved tensors load again, and a file that is cut short is refused', () => {
  const tensors = new Map([['a', floats([1, 2, 3, 4], [2, 2])]]);
  const bytes = saveTensors(tensors, { label: 'é' });
  expect(loadTensors(bytes)).toEqual({ tensors, info: { label: 'é' } });
  expect(() => loadTensors(bytes.subarray(0, -1))).toThrow('cut short');
});

test.each([
  ['F16', [0x3c00, 0xc100, 0x0200], [1, -2.5, 2 ** -15]],
  ['BF16', [0x3f80, 0xc020, 0], [1, -2.5, 0]],
])('%s weights are read', (dtype, bits, values) => {
  const header = Buffer.from(JSON.stringify({ w: { dtype, shape: [3], data_offsets: [0, 6] } }));
  const parts = [
    BigUint64Array.of(BigInt(header.length)).buffer,
    Uint8Array.from(header).buffer,
    Uint16Array.from(bits).buffer,
  ];
  expect([...TensorFile.from(Buffer.concat(parts.map((part) => new Uint8Array(part)))).get('w').data]).toEqual(values);
});
