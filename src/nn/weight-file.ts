// Safetensors files that other programs read in place: every tensor is aligned, and a matrix may be in 8 bits.
import { sha256 } from '../base/hash.js';
import { bytesOf, rowOf, zeros, type Floats, type Tensors, type Value } from './values.js';

/** A matrix in 8 bits. Each row has a scale, which its largest number sets. */
export interface Quantised {
  levels: Value<Int8Array>;
  scales: Floats;
}

/** The tensor that has the scales of a matrix in 8 bits. */
export const scalesName = (matrix: string) => `${matrix}.scales`;

const LEVELS = 127;
const ALIGNMENT = 64;

function quantised(matrix: Floats): Quantised {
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
  return { levels: { data: levels, shape: matrix.shape }, scales };
}

export function dequantised({ levels, scales }: Quantised): Floats {
  const [, width] = levels.shape;
  const data = new Float32Array(levels.data);
  scales.data.forEach((scale, row) => {
    for (let i = row * width; i < (row + 1) * width; i++) data[i] *= scale;
  });
  return { data, shape: levels.shape };
}

/** A stretch of a file. */
export interface Extent {
  offset: number;
  length: number;
}

/** Where a tensor lies in its file. One in 8 bits has `scales`. */
export type StoredTensor = Extent & { name: string; scales?: Extent };

/** Equal for tensors of equal numbers. */
export const contentOf = ({ data, shape }: Value) => `${shape.join()} ${sha256(bytesOf(data))}`;

/** The file's bytes in order, and a function that lists its tensors by `contentOf` what a reader gets. */
export function weightFile(tensors: Tensors, info: unknown, isQuantised: (name: string, value: Floats) => boolean) {
  const narrow = new Map<string, Quantised>();
  for (const [name, value] of tensors) if (isQuantised(name, value)) narrow.set(name, quantised(value));
  // The bytes come last, so that every float32 starts at a multiple of 4.
  const parts: [string, Value][] = [
    ...Array.from(tensors, ([name, value]): [string, Value] =>
      narrow.has(name) ? [scalesName(name), narrow.get(name)!.scales] : [name, value],
    ),
    ...Array.from(narrow, ([name, { levels }]): [string, Value] => [name, levels]),
  ];
  let end = 0;
  const entries = new Map(
    parts.map(([name, { data, shape }]) => {
      const start = end;
      end += data.byteLength;
      return [name, { dtype: narrow.has(name) ? 'I8' : 'F32', shape, data_offsets: [start, end] }];
    }),
  );
  const metadata = { format: 'pt', info: JSON.stringify(info) };
  const json = JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) });
  const head = Buffer.alloc(Math.ceil((8 + Buffer.byteLength(json)) / ALIGNMENT) * ALIGNMENT, ' ');
  head.writeBigUInt64LE(BigInt(head.length - 8));
  head.write(json, 8);

  const extentOf = (name: string): Extent => {
    const [from, to] = entries.get(name)!.data_offsets;
    return { offset: head.length + from, length: to - from };
  };
  const contents = () =>
    Array.from(tensors, ([name, value]): [string, StoredTensor] =>
      narrow.has(name)
        ? [contentOf(dequantised(narrow.get(name)!)), { name, ...extentOf(name), scales: extentOf(scalesName(name)) }]
        : [contentOf(value), { name, ...extentOf(name) }],
    );
  return { chunks: [head, ...parts.map(([, { data }]) => bytesOf(data))], contents };
}
