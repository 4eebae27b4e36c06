import type { Heads } from '../attention.js';
import type { Held } from '../program.js';
import type { Floats } from '../values.js';
import { noPast, type Past } from './shared-attention.js';

/** Room grows by this many tokens, since attention reads all of it, filled or not. */
const GROWTH = 6;

/** The keys and values of the tokens that a batch has sampled. */
export interface KeyValueCache {
  past: Past;
  /** Adds each row's `entries [rows, heads, 1, width]`, and makes the batch the `kept` rows. Rows move only forwards. */
  advance(entries: readonly Held[], kept: readonly number[]): void | Promise<void>;
  /** For the next batch. */
  clear(): void;
  release?(): Promise<void>;
}

/** It lives outside the graph, because ONNX Runtime reads its inputs in place but copies its outputs. */
export function hostCache(depth: number, heads: Heads): KeyValueCache {
  const { keys, width } = heads;
  const nothing = noPast(depth, heads);
  return {
    past: nothing,
    advance(entries, kept) {
      const [length] = this.past.lengths;
      const before = length === 0 ? 0 : this.past.planes[0].shape[2];
      const grows = length === before;
      const room = grows ? before + GROWTH : before;
      const size = kept.length * keys * room * width;
      const planes = (entries as Floats[]).map(({ data: entry }, index) => {
        const old = (this.past.planes[index] as Floats).data;
        const plane = grows ? new Float32Array(size) : old;
        kept.forEach((from, to) => {
          for (let head = 0; head < keys; head++) {
            const source = from * keys + head;
            const target = (to * keys + head) * room * width;
            if (grows || from !== to) {
              plane.set(old.subarray(source * before * width, (source * before + length) * width), target);
            }
            for (let i = 0; i < width; i++) plane[target + length * width + i] = entry[source * width + i];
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
