import { expect } from '@jest/globals';
import type { Random } from '../../src/base/random.js';
import { filled, type Floats } from '../../src/nn/values.js';

export function noise(shape: number[], random: Random): Floats {
  return filled(shape, () => random.normal());
}

export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number): void {
  expect(actual.length).toBe(expected.length);
  const errors = Array.from(actual, (value, i) => Math.abs(value - expected[i]));
  expect(Math.max(...errors)).toBeLessThan(tolerance);
}
