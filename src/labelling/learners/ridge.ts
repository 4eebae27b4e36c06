// Ridge regression, in which each row can be left out exactly and at no further cost (Allen 1974).
import { range } from '../../base/collections.js';
import { products } from '../../nn/neighbours.js';
import { addTo, centred, dot, meanOfRows, rowOf, toUnitRows, zeros, type Floats } from '../../nn/values.js';
import { matrixOf } from '../encoded.js';

const PENALTY = 0.2;

function transposed(matrix: Floats): Floats {
  const [rows, columns] = matrix.shape;
  const result = zeros([columns, rows]);
  matrix.data.forEach((value, i) => (result.data[(i % columns) * rows + Math.floor(i / columns)] = value));
  return result;
}

/** By Gauss-Jordan elimination, in place. A positive definite matrix needs no pivoting. */
function invert(matrix: Floats): Floats {
  const rows = range(matrix.shape[0]).map((i) => rowOf(matrix, i));
  rows.forEach((pivot, k) => {
    const scale = 1 / pivot[k];
    pivot[k] = 1;
    pivot.set(pivot.map((value) => scale * value));
    for (const row of rows.toSpliced(k, 1)) {
      const factor = row[k];
      row[k] = 0;
      addTo(row, pivot, -factor);
    }
  });
  return matrix;
}

/** `[rows, outputs]`, as `targets` is: what a regression on all the other rows gives for each. */
export async function leaveOneOut(vectors: readonly Float32Array[], targets: Floats): Promise<Floats> {
  const raw = matrixOf(vectors);
  const directions = toUnitRows(centred(raw, meanOfRows(raw)));
  const inputs = centred(directions, meanOfRows(directions));
  const columns = transposed(inputs);
  const gram = await products(columns, columns);
  for (const k of range(gram.shape[0])) rowOf(gram, k)[k] += PENALTY;
  const solved = await products(inputs, invert(gram));
  const residuals = centred(targets, meanOfRows(targets));
  const fitted = await products(solved, await products(transposed(residuals), columns));
  return matrixOf(
    vectors.map((_, i) => {
      const leverage = dot(rowOf(solved, i), rowOf(inputs, i)) + 1 / vectors.length;
      const errors = rowOf(residuals, i).map((value, k) => value - rowOf(fitted, i)[k]);
      return rowOf(targets, i).map((target, k) => target - errors[k] / (1 - leverage));
    }),
  );
}
