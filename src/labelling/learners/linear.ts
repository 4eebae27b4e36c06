// What the learners that are solved by regression share.
import { range } from '../../base/collections.js';
import { kFold } from '../../data/splits.js';
import { addTo, centred, dot, floats, meanOfRows, rowOf, type Floats } from '../../nn/values.js';
import { mapProducts, matrixOf, type Taught } from '../encoded.js';

const FOLDS = 5;

/** Somebody waits for these regressions, and further steps hardly change an answer. */
export const QUICK_STEPS = 40;

export interface Linear {
  weight: Floats;
  bias: Floats;
}

/** Gives `fit` the vectors less their mean. The result is the same, and it is found in far fewer steps. */
export async function fitCentred(
  vectors: readonly Float32Array[],
  fit: (matrix: Floats) => Promise<Linear>,
): Promise<Linear> {
  const matrix = matrixOf(vectors);
  const mean = meanOfRows(matrix);
  const { weight, bias } = await fit(centred(matrix, mean));
  return { weight, bias: floats(bias.data.map((value, k) => value - dot(rowOf(weight, k), mean.data))) };
}

/** What `use` makes of each vector's logits. */
export function mapLogits<T>(
  vectors: readonly Float32Array[],
  { weight, bias }: Linear,
  use: (logits: Float32Array, position: number) => T,
): Promise<T[]> {
  return mapProducts(vectors, weight, (logits, position) => {
    addTo(logits, bias.data);
    return use(logits, position);
  });
}

/** A result for each row, from a call that has the row among `held` and not among `others`. */
export async function crossValidated<T>(
  rows: readonly Taught[],
  judge: (others: Taught[], held: Taught[]) => Promise<T[]>,
): Promise<T[]> {
  const results: T[] = [];
  const at = (positions: number[]) => positions.map((i) => rows[i]);
  for (const { train, held } of kFold(range(rows.length), FOLDS, 0)) {
    const found = await judge(at(train), at(held));
    held.forEach((row, i) => (results[row] = found[i]));
  }
  return results;
}
