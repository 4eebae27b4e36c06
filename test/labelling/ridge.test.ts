import { expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { matrixOf } from '../../src/labelling/encoded.js';
import { leaveOneOut } from '../../src/labelling/learners/ridge.js';

test("what a row is given follows the other rows' targets, and never its own", async () => {
  const vectors = range(12).map((i) => Float32Array.of(i % 2 ? 1 : -1, Math.sin(i) / 4, Math.cos(3 * i) / 4));
  const predict = async (first: number) => {
    const targets = matrixOf(range(12).map((i) => Float32Array.of(i === 0 ? first : i % 2)));
    return (await leaveOneOut(vectors, targets)).data;
  };
  const clean = await predict(0);
  const flipped = await predict(1);
  expect(Array.from(clean, (value) => Math.abs(Math.round(value)))).toEqual(range(12).map((i) => i % 2));
  expect(flipped[0]).toBeCloseTo(clean[0], 4);
  expect(flipped[2]).toBeGreaterThan(clean[2] + 0.05);
});
