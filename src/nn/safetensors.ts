// The safetensors format: the length of a JSON header in 8 bytes, the header, then the numbers.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { InputError } from '../base/errors.js';
import { bytesOf, sizeOf, zeros, type Floats, type Tensors } from './values.js';
import { BLOCK, decoded, scalesName } from './weight-file.js';

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const MOST_ROWS_READ = 1024;

function fromHalf(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

let halves: Float32Array | undefined;

function fromHalves(bytes: ArrayBuffer): Float32Array {
  const table = (halves ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => fromHalf(bits)));
  const narrow = new Uint16Array(bytes);
  const wide = new Float32Array(narrow.length);
  for (let i = 0; i < narrow.length; i++) wide[i] = table[narrow[i]];
  return wide;
}

function fromBrainHalves(bytes: ArrayBuffer): Float32Array {
  const narrow = new Uint16Array(bytes);
  const wide = new Int32Array(narrow.length);
  for (let i = 0; i < narrow.length; i++) wide[i] = narrow[i] << 16;
  return new Float32Array(wide.buffer);
}

const DECODERS: Record<string, ((bytes: ArrayBuffer) => Float32Array) | undefined> = {
  F32: (bytes) => new Float32Array(bytes),
  F16: fromHalves,
  BF16: fromBrainHalves,
};

/** The types in which Tenfold stores a matrix beside its scales. */
const LEVELS: Record<string, new (bytes: ArrayBuffer) => Int8Array | Uint8Array> = { I8: Int8Array, U8: Uint8Array };

/** A matrix that stays in its file, such as the embeddings of a large vocabulary. */
export interface Table {
  shape: readonly number[];
  rows(chosen: readonly number[]): Floats;
}

/** Reads each tensor only when asked, so that a model's file is never in memory whole. */
export class TensorFile {
  readonly metadata: Record<string, string>;
  readonly entries: Map<string, Entry>;
  /** Of the numbers. */
  readonly start: number;

  private constructor(
    private readonly name: string,
    size: number,
    private readonly read: (start: number, end: number) => ArrayBuffer,
  ) {
    const damaged = new InputError(`${name} is cut short or is not a safetensors file. Copy or download it again.`);
    if (size < 8) throw damaged;
    this.start = 8 + Number(new DataView(read(0, 8)).getBigUint64(0, true));
    if (this.start > size) throw damaged;
    let header: Record<string, unknown>;
    try {
      header = JSON.parse(new TextDecoder().decode(read(8, this.start))) as typeof header;
    } catch {
      throw damaged;
    }
    const { __metadata__, ...entries } = header;
    this.metadata = (__metadata__ ?? {}) as Record<string, string>;
    this.entries = new Map(Object.entries(entries as Record<string, Entry>));
    if ([...this.entries.values()].some((entry) => this.start + entry.data_offsets[1] > size)) throw damaged;
  }

  static open(path: string): TensorFile {
    const withFile = <T>(use: (file: number) => T): T => {
      const file = openSync(path, 'r');
      try {
        return use(file);
      } finally {
        closeSync(file);
      }
    };
    return new TensorFile(
      path,
      withFile((file) => fstatSync(file).size),
      (start, end) => {
        const bytes = new Uint8Array(end - start);
        withFile((file) => readSync(file, bytes, 0, bytes.length, start));
        return bytes.buffer;
      },
    );
  }

  static from(bytes: Uint8Array): TensorFile {
    return new TensorFile(
      'A saved model',
      bytes.length,
      (start, end) => new Uint8Array(bytes.subarray(start, end)).buffer,
    );
  }

  names(): string[] {
    const scales = new Set([...this.entries].flatMap(([name, { dtype }]) => (dtype in LEVELS ? scalesName(name) : [])));
    return [...this.entries.keys()].filter((name) => !scales.has(name));
  }

  has(name: string): boolean {
    return this.entries.has(name);
  }

  entry(name: string): Entry {
    const entry = this.entries.get(name);
    if (!entry) throw new InputError(`${this.name} has no tensor ${name}, which its architecture needs.`);
    return entry;
  }

  get(name: string): Floats {
    const { dtype, shape, data_offsets } = this.entry(name);
    if (dtype in LEVELS && this.has(scalesName(name))) {
      const data = new LEVELS[dtype](this.read(this.start + data_offsets[0], this.start + data_offsets[1]));
      return decoded({ numbers: { data, shape }, scales: { numbers: this.get(scalesName(name)) } });
    }
    return { data: this.numbers(name, ...data_offsets), shape };
  }

  shapeOf(name: string): readonly number[] {
    const { dtype, shape } = this.entry(name);
    return dtype === 'U8' ? [shape[0], shape[1] * BLOCK] : shape;
  }

  table(name: string): Table {
    const { shape, data_offsets } = this.entry(name);
    const [from, to] = data_offsets;
    const offsetOf = (row: number) => from + (row * (to - from)) / shape[0];
    const rows = (chosen: readonly number[]) => {
      const result = zeros([chosen.length, shape[1]]);
      for (let first = 0; first < chosen.length;) {
        // Neighbouring rows are read at once.
        let count = 1;
        while (count < MOST_ROWS_READ && chosen[first + count] === chosen[first] + count) count++;
        result.data.set(this.numbers(name, offsetOf(chosen[first]), offsetOf(chosen[first] + count)), first * shape[1]);
        first += count;
      }
      return result;
    };
    return { shape, rows };
  }

  private numbers(name: string, from: number, to: number): Float32Array {
    const { dtype } = this.entry(name);
    const decode = DECODERS[dtype];
    if (!decode) throw new InputError(`${this.name} holds ${dtype} weights. Use F32, F16 or BF16 weights.`);
    return decode(this.read(this.start + from, this.start + to));
  }
}

/** Tensors, and any JSON value that belongs with them, as one safetensors file. */
export function saveTensors(tensors: Tensors, info: unknown): Uint8Array {
  let offset = 0;
  const entries = Array.from(tensors, ([name, { shape }]) => {
    return [name, { dtype: 'F32', shape, data_offsets: [offset, (offset += 4 * sizeOf(shape))] }] as const;
  });
  return joined(
    Object.fromEntries(entries),
    info,
    Array.from(tensors.values(), ({ data }) => bytesOf(data)),
  );
}

function joined(entries: object, info: unknown, numbers: Uint8Array[]): Uint8Array {
  const header = Buffer.from(JSON.stringify({ __metadata__: { info: JSON.stringify(info) }, ...entries }));
  return Buffer.concat([bytesOf(BigUint64Array.of(BigInt(header.length))), header, ...numbers]);
}

export const loadInfo = <Info>(bytes: Uint8Array) => JSON.parse(TensorFile.from(bytes).metadata.info) as Info;

/** The file with more fields in its JSON value, and the same numbers. */
export function withInfo(bytes: Uint8Array, more: object): Uint8Array {
  const { entries, start } = TensorFile.from(bytes);
  return joined(Object.fromEntries(entries), { ...loadInfo<object>(bytes), ...more }, [bytes.subarray(start)]);
}

export function loadTensors<Info>(bytes: Uint8Array): { tensors: Tensors; info: Info } {
  const file = TensorFile.from(bytes);
  const tensors = new Map(file.names().map((name) => [name, file.get(name)]));
  return { tensors, info: JSON.parse(file.metadata.info) as Info };
}
