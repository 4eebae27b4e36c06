/** Numbers in row-major order, with their shape. */
export interface Value<Data = Float32Array | Int8Array | Uint8Array | Int32Array | BigInt64Array> {
  data: Data;
  shape: readonly number[];
}

export type Floats = Value<Float32Array>;

/** Named tensors: a model's parameters, their gradients, or an optimiser's state. */
export type Tensors = Map<string, Floats>;

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}

export function zeros(shape: readonly number[]): Floats {
  return { data: new Float32Array(sizeOf(shape)), shape };
}

export function filled(shape: readonly number[], value: () => number): Floats {
  return { data: new Float32Array(sizeOf(shape)).map(value), shape };
}

export function floats(values: ArrayLike<number>, shape: readonly number[] = [values.length]): Floats {
  return { data: Float32Array.from(values), shape };
}

export function indices(values: ArrayLike<number>, shape: readonly number[] = [values.length]): Value<BigInt64Array> {
  return { data: BigInt64Array.from(values, (value) => BigInt(value)), shape };
}

/** A view of one row of a matrix. */
export function rowOf({ data, shape }: Floats, row: number): Float32Array {
  return data.subarray(row * shape[1], (row + 1) * shape[1]);
}

/** A copy of the chosen rows of a matrix. */
export function rowsOf(matrix: Floats, rows: readonly number[]): Floats {
  const result = zeros([rows.length, matrix.shape[1]]);
  rows.forEach((row, i) => result.data.set(rowOf(matrix, row), i * matrix.shape[1]));
  return result;
}

/** Tensors joined along their first axis. */
export function stacked(parts: readonly Floats[]): Floats {
  if (parts.length === 1) return parts[0];
  const whole = zeros([parts.reduce((length, { shape }) => length + shape[0], 0), ...parts[0].shape.slice(1)]);
  let start = 0;
  for (const { data } of parts) {
    whole.data.set(data, start);
    start += data.length;
  }
  return whole;
}

export function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

export function addTo(target: Float32Array, values: Float32Array, weight = 1): void {
  for (let i = 0; i < target.length; i++) target[i] += weight * values[i];
}

/** Brings each row of a matrix to length 1, in place. */
export function toUnitRows(matrix: Floats): Floats {
  for (let i = 0; i < matrix.shape[0]; i++) {
    const row = rowOf(matrix, i);
    const length = Math.sqrt(dot(row, row));
    for (let k = 0; k < row.length; k++) row[k] /= length;
  }
  return matrix;
}

/** `[width]` */
export function meanOfRows(matrix: Floats): Floats {
  const [rows, width] = matrix.shape;
  const total = new Float32Array(width);
  for (let i = 0; i < rows; i++) addTo(total, rowOf(matrix, i));
  return floats(total.map((value) => value / rows));
}

/** A copy of a matrix, with `centre` taken from each row. */
export function centred({ data, shape }: Floats, centre: Floats): Floats {
  return { data: data.map((value, i) => value - centre.data[i % shape[1]]), shape };
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array<ArrayBuffer> {
  return new Uint8Array(buffer as ArrayBuffer, byteOffset, byteLength);
}

/** Several encoders' vectors of the same texts side by side, each centred on those texts, at length 1. */
export function joinedVectors(members: readonly Floats[]): Floats {
  const parts = members.map((vectors) => toUnitRows(centred(vectors, meanOfRows(vectors))));
  const whole = zeros([parts[0].shape[0], parts.reduce((width, { shape }) => width + shape[1], 0)]);
  for (let i = 0; i < whole.shape[0]; i++) rowOf(whole, i).set(parts.flatMap((part) => [...rowOf(part, i)]));
  return toUnitRows(whole);
}
