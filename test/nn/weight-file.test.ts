import { expect, test } from '@jest/globals';
import { Random } from '../../src/base/random.js';
import { TensorFile } from '../../src/nn/safetensors.js';
import { dot, filled } from '../../src/nn/values.js';
import { weightFile } from '../../src/nn/weight-file.js';

test.each([
  [8, 0.01, 1.1],
  [4, 0.1, 0.6],
] as const)(
  'in %i bits a matrix comes back within %d of its size, from under %d bytes a number',
  (bits, most, bytes) => {
    const random = new Random('weights');
    const matrix = filled([50, 128], () => random.normal());
    matrix.data.fill(0, 0, 160);
    const saved = Buffer.concat(weightFile(new Map([['w', matrix]]), {}, () => bits).chunks);
    const file = TensorFile.from(saved);
    const error = file.get('w').data.map((value, i) => value - matrix.data[i]);
    expect([file.names(), file.shapeOf('w')]).toEqual([['w'], matrix.shape]);
    expect(Math.sqrt(dot(error, error) / dot(matrix.data, matrix.data))).toBeLessThan(most);
    expect(saved.length - file.start).toBeLessThan(bytes * matrix.data.length);
  },
);
