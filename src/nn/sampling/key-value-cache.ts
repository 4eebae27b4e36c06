import type { Heads } from '../attention.js';
import type { Floats } from '../values.js';
import { noPast, type Past } from './shared-attention.js';

/** Room grows by this many tokens, since attention reads all of it, filled or not. */
const GROWTH = 6;

/**
 * The keys and values of the tokens that a batch has sampled. It lives outside the graph, because ONNX Runtime reads
 * its inputs in place but copies its outputs: a step returns only the new token's entries.
 */
export class KeyValueCache {
  private length = 0;
  private room = 0;
  /** Keys, then values, of each block, as `[rows, heads, room, width]`. */
  private readonly planes: Float32Array[] = [];
  past: Past;

  constructor(
    depth: number,
    private readonly heads: Heads,
  ) {
    this.past = noPast(depth, heads);
  }

  /** Adds each row's `entries [rows, heads, 1, width]`, and makes the batch the `kept` rows. Rows move only forwards. */
  advance(entries: readonly Floats[], kept: readonly number[]): void {
    const { keys, width } = this.heads;
    const before = this.room;
    const grows = this.length === before;
    if (grows) this.room += GROWTH;
    const { room, length } = this;
    entries.forEach(({ data }, index) => {
      const old = this.planes[index] ?? new Float32Array();
      const plane = (this.planes[index] = grows ? new Float32Array(kept.length * keys * room * width) : old);
      kept.forEach((from, to) => {
        for (let head = 0; head < keys; head++) {
          const source = from * keys + head;
          const target = (to * keys + head) * room * width;
          if (grows || from !== to) {
            plane.set(old.subarray(source * before * width, (source * before + length) * width), target);
          }
          for (let i = 0; i < width; i++) plane[target + length * width + i] = data[source * width + i];
        }
      });
    });
    const shape = [kept.length, keys, room, width];
    const planes = this.planes.map((plane) => ({ data: plane.subarray(0, kept.length * keys * room * width), shape }));
    this.past = { planes, lengths: [++this.length] };
  }
}
