import { MASKED } from './packing.js';
import { zeros, type Floats } from './values.js';

/** Room grows by this many tokens, since attention reads all of it, filled or not. */
const GROWTH = 6;

/**
 * The keys and values of a batch of texts being sampled. It lives outside the graph, because ONNX Runtime reads its
 * inputs in place but copies its outputs: a step returns only the new token's entries.
 */
export class KeyValueCache {
  /** Tokens held for each row. */
  private lengths: number[];
  private room = 0;
  /** Keys, then values, of each block, as `[rows, heads, room, headWidth]`. */
  private planes: Float32Array[];

  constructor(
    private readonly shape: { depth: number; heads: number; width: number },
    rows: number,
  ) {
    this.lengths = new Array<number>(rows).fill(0);
    this.planes = Array.from({ length: 2 * shape.depth }, () => new Float32Array());
  }

  /** The position of the next token of each of the first `rows` rows. */
  positions(rows: number): number[] {
    return this.lengths.slice(0, rows);
  }

  /** The past of the first `rows` rows, and a mask `[rows, 1, 1, room]` over its empty places. */
  view(rows: number): { planes: Floats[]; mask: Floats } {
    if (this.lengths.includes(this.room)) this.select([...this.lengths.keys()]);
    const { heads, width } = this.shape;
    const mask = zeros([rows, 1, 1, this.room]);
    for (let row = 0; row < rows; row++) {
      mask.data.fill(MASKED, row * this.room + this.lengths[row], (row + 1) * this.room);
    }
    const shape = [rows, heads, this.room, width / heads];
    return { planes: this.planes.map((plane) => ({ data: plane.subarray(0, rows * this.room * width), shape })), mask };
  }

  /** Adds one token to the first rows. Each entry is `[rows, heads, 1, headWidth]`. */
  append(entries: Floats[]): void {
    const [rows, heads, , headWidth] = entries[0].shape;
    entries.forEach(({ data }, index) => {
      const plane = this.planes[index];
      for (let slot = 0; slot < rows * heads; slot++) {
        const to = (slot * this.room + this.lengths[Math.floor(slot / heads)]) * headWidth;
        for (let i = 0; i < headWidth; i++) plane[to + i] = data[slot * headWidth + i];
      }
    });
    for (let row = 0; row < rows; row++) this.lengths[row]++;
  }

  /** Makes the batch these rows, which may repeat, with room for more tokens. */
  select(rows: readonly number[]): void {
    const { heads, width } = this.shape;
    this.lengths = rows.map((row) => this.lengths[row]);
    const room = Math.max(...this.lengths) + GROWTH;
    const before = (this.room * width) / heads;
    const after = (room * width) / heads;
    this.planes.forEach((plane, index) => {
      const moved = (this.planes[index] = new Float32Array(rows.length * room * width));
      rows.forEach((from, to) => {
        for (let head = 0; head < heads; head++) {
          const start = (from * heads + head) * before;
          moved.set(plane.subarray(start, start + Math.min(before, after)), (to * heads + head) * after);
        }
      });
    });
    this.room = room;
  }

  /** Drops a row by moving the last one into its place. */
  remove(row: number): void {
    const last = this.lengths.length - 1;
    const size = this.room * this.shape.width;
    for (const plane of this.planes) plane.copyWithin(row * size, last * size, (last + 1) * size);
    this.lengths[row] = this.lengths[last];
    this.lengths.pop();
  }
}
