// Safetensors files that other programs read in place: every tensor is aligned, and a matrix may be in 8 or 4 bits.
import { sha256 } from '../base/hash.js';
import { bytesOf, rowOf, zeros, type Floats, type Tensors, type Value } from './values.js';

export type Bits = 32 | 8 | 4;

/** A tensor as a file holds it. One in fewer bits has `scales`, which may be in fewer bits themselves. */
export interface Encoded {
  numbers: Value<Float32Array | Int8Array | Uint8Array>;
  scales?: Encoded;
}

/** The tensor that has the scales of a matrix in fewer bits. */
export const scalesName = (matrix: string) => `${matrix}.scales`;

const LEVELS = 127;
const ALIGNMENT = 64;

/** In 4 bits, so many numbers share a scale. A byte has one from their first half, and above it one from the second. */
export const BLOCK = 32;
const HALF = BLOCK / 2;
/** The level that stands for 0, of those from 0 to 15. */
export const ZERO_LEVEL = 8;

/** Each row has a scale, which its largest number sets. */
function inEightBits(matrix: Floats): Encoded {
  const [rows, width] = matrix.shape;
  const levels = new Int8Array(rows * width);
  const scales = zeros([rows]);
  for (let i = 0; i < rows; i++) {
    const row = rowOf(matrix, i);
    let peak = 0;
    for (let k = 0; k < width; k++) peak = Math.max(peak, Math.abs(row[k]));
    scales.data[i] = peak / LEVELS || 1;
    for (let k = 0; k < width; k++) levels[i * width + k] = Math.round(row[k] / scales.data[i]);
  }
  return { numbers: { data: levels, shape: matrix.shape }, scales: { numbers: scales } };
}

/** A block's number that is furthest from 0 gets the lowest level, so a scale may be negative. */
function inFourBits({ data, shape: [rows, width] }: Floats): Encoded {
  const exact = zeros([rows, width / BLOCK]);
  exact.data.forEach((_, block) => {
    let peak = 0;
    for (let i = block * BLOCK; i < (block + 1) * BLOCK; i++) if (Math.abs(data[i]) > Math.abs(peak)) peak = data[i];
    exact.data[block] = -peak / ZERO_LEVEL;
  });
  const scales = inEightBits(exact);
  const pairs = new Uint8Array(data.length / 2);
  decoded(scales).data.forEach((scale, block) => {
    const levelOf = (i: number) =>
      Math.max(0, Math.min(15, Math.round(data[block * BLOCK + i] / (scale || 1)) + ZERO_LEVEL));
    for (let i = 0; i < HALF; i++) pairs[block * HALF + i] = levelOf(i) | (levelOf(HALF + i) << 4);
  });
  return { numbers: { data: pairs, shape: [...exact.shape, HALF] }, scales };
}

export function decoded({ numbers: { data: levels, shape }, scales }: Encoded): Floats {
  if (!scales) return { data: levels as Float32Array, shape };
  const factors = decoded(scales).data;
  if (levels instanceof Int8Array) {
    const data = new Float32Array(levels);
    factors.forEach((scale, row) => {
      for (let i = row * shape[1]; i < (row + 1) * shape[1]; i++) data[i] *= scale;
    });
    return { data, shape };
  }
  const matrix = zeros([shape[0], shape[1] * BLOCK]);
  factors.forEach((scale, block) => {
    for (let i = 0; i < HALF; i++) {
      const pair = levels[block * HALF + i];
      matrix.data[block * BLOCK + i] = scale * ((pair & 15) - ZERO_LEVEL);
      matrix.data[block * BLOCK + HALF + i] = scale * ((pair >> 4) - ZERO_LEVEL);
    }
  });
  return matrix;
}

function encoded(value: Floats, bits: Bits): Encoded {
  if (bits === 32) return { numbers: value };
  return bits === 4 && value.shape[1] % BLOCK === 0 ? inFourBits(value) : inEightBits(value);
}

/** Where a tensor lies in its file. */
export interface StoredTensor {
  name: string;
  dtype: 'F32' | 'I8' | 'U8';
  shape: readonly number[];
  offset: number;
  length: number;
  scales?: StoredTensor;
}

const dtypeOf = ({ data }: Value) => (data instanceof Float32Array ? 'F32' : data instanceof Int8Array ? 'I8' : 'U8');

const partsOf = (name: string, { numbers, scales }: Encoded): [string, Value][] => [
  ...(scales ? partsOf(scalesName(name), scales) : []),
  [name, numbers],
];

/** Equal for tensors of equal numbers. */
export const contentOf = ({ data, shape }: Value) => `${shape.join()} ${sha256(bytesOf(data))}`;

/** The file's bytes in order, and a function that lists its tensors by `contentOf` what a reader gets. */
export function weightFile(tensors: Tensors, info: unknown, bitsOf: (name: string, value: Floats) => Bits) {
  const all = Array.from(tensors, ([name, value]) => [name, encoded(value, bitsOf(name, value))] as const);
  // The bytes come last, so that every float32 starts at a multiple of 4.
  const parts = all
    .flatMap(([name, each]) => partsOf(name, each))
    .sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  let end = 0;
  const entries = new Map(
    parts.map(([name, value]) => {
      const start = end;
      end += value.data.byteLength;
      return [name, { dtype: dtypeOf(value), shape: value.shape, data_offsets: [start, end] } as const];
    }),
  );
  const metadata = { format: 'pt', info: JSON.stringify(info) };
  const json = JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) });
  const head = Buffer.alloc(Math.ceil((8 + Buffer.byteLength(json)) / ALIGNMENT) * ALIGNMENT, ' ');
  head.writeBigUInt64LE(BigInt(head.length - 8));
  head.write(json, 8);

  function placeOf(name: string, { scales }: Encoded): StoredTensor {
    const { dtype, shape, data_offsets } = entries.get(name)!;
    const [from, to] = data_offsets;
    const extent = { offset: head.length + from, length: to - from };
    return { name, dtype, shape, ...extent, scales: scales && placeOf(scalesName(name), scales) };
  }
  const contents = () => all.map(([name, each]) => [contentOf(decoded(each)), placeOf(name, each)] as const);
  return { chunks: [head, ...parts.map(([, { data }]) => bytesOf(data))], contents };
}
