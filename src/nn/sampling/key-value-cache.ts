import type { Heads } from '../attention.js';
import type { Held } from '../program.js';
import type { Floats } from '../values.js';
import { noPast, type Past } from './shared-attention.js';

/** Room grows by this many tokens, since attention reads all of it, filled or not. */
const GROWTH = 6;

/** The keys and values of the tokens that a batch has sampled. */
export interface KeyValueCache {
  past: Past;
  /**
   * Adds each row's `entries [rows, heads, 1, width]`, and makes the batch the `kept` rows, which may repeat. A kept row
   * whose place is still in the batch must also stay in that place.
   */
  advance(entries: readonly Held[], kept: readonly number[]): void | Promise<void>;
  /** For the next batch. */
  clear(): void;
  release?(): Promise<void>;
}

/**
 * It lives outside the graph, because ONNX Runtime reads its inputs in place but copies its outputs. Each plane keeps its
 * memory from batch to batch, since fresh pages cost more than the copying does. What is left in them is masked.
 */
export function hostCache(depth: number, heads: Heads): KeyValueCache {
  const { keys, width } = heads;
  const nothing = noPast(depth, heads);
  const buffers = nothing.planes.map(() => new Float32Array());

  function atLeast(index: number, size: number): Float32Array {
    if (buffers[index].length >= size) return buffers[index];
    const larger = new Float32Array(2 * size);
    larger.set(buffers[index]);
    return (buffers[index] = larger);
  }

  return {
    past: nothing,
    advance(entries, kept) {
      const [length] = this.past.lengths;
      const before = length === 0 ? 0 : this.past.planes[0].shape[2];
      const room = length === before ? before + GROWTH : before;
      const size = kept.length * keys * room * width;
      const rowSize = keys * before * width;
      const planes = (entries as Floats[]).map(({ data: entry }, index) => {
        const plane = atLeast(index, size);
        kept.forEach((from, to) => from !== to && plane.copyWithin(to * rowSize, from * rowSize, (from + 1) * rowSize));
        if (room > before) spreadOut(plane, kept.length * keys, before * width, room * width);
        kept.forEach((from, to) => {
          for (let head = 0; head < keys; head++) {
            const source = (from * keys + head) * width;
            plane.set(entry.subarray(source, source + width), ((to * keys + head) * room + length) * width);
          }
        });
        return { data: plane.subarray(0, size), shape: [kept.length, keys, room, width] };
      });
      this.past = { planes, lengths: [length + 1] };
    },
    clear() {
      this.past = nothing;
    },
  };
}

/** Moves `count` runs of numbers apart, from one that starts every `before` to one every `after`. */
function spreadOut(data: Float32Array, count: number, before: number, after: number): void {
  for (let run = count - 1; run > 0; run--) data.copyWithin(run * after, run * before, (run + 1) * before);
}
