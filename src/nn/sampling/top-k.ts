// The largest scores of each row, in two rounds: first the groups with the largest peaks, then the scores within those.
// The result is exact, since each of the k largest scores lies in one of the k best groups. A GPU sorts whole rows for
// TopK, and two rows of about a thousand cost far less than one of a whole vocabulary.
import type { Tensor } from '../graph.js';
import { rowOf, type Floats } from '../values.js';

const PADDING = -1e30;
const ONNX_FLOAT = 1;

/** `top` has the scores in descending order. The other two locate them, for `columnOf`. */
export type Top<T = Floats> = Record<'top' | 'groups' | 'places', T>;

export class TopK {
  private readonly count: number;
  private readonly groupSize: number;

  constructor(
    private readonly columns: number,
    count: number,
  ) {
    this.count = Math.min(count, columns);
    this.groupSize = Math.floor(Math.sqrt(columns / this.count));
  }

  /** `scores` is `[rows, columns]`. */
  of(scores: Tensor): Top<Tensor> {
    const { columns, count, groupSize } = this;
    const g = scores.graph;
    const groupCount = Math.ceil(columns / groupSize);
    const padded = g.op('Pad', [scores, g.ints(0, 0, 0, groupCount * groupSize - columns), g.scalar(PADDING)]);
    const grouped = g.op('Reshape', [padded, g.ints(0, groupCount, groupSize)]);
    const peaks = g.op('ReduceMax', [grouped, g.ints(2)], { keepdims: 0 });
    const [, groups] = g.ops('TopK', [peaks, g.ints(count)], 2);
    const chosen = g.op('GatherND', [grouped, g.op('Unsqueeze', [groups, g.ints(2)])], { batch_dims: 1 });
    const [top, places] = g.ops('TopK', [g.op('Reshape', [chosen, g.ints(0, -1)]), g.ints(count)], 2);
    const asFloats = (numbers: Tensor) => g.op('Cast', [numbers], { to: ONNX_FLOAT });
    return { top, groups: asFloats(groups), places: asFloats(places) };
  }

  /** The column of a row's score of this rank. */
  columnOf({ groups, places }: Top, row: number, rank: number): number {
    const place = rowOf(places, row)[rank];
    const group = rowOf(groups, row)[Math.floor(place / this.groupSize)];
    return group * this.groupSize + (place % this.groupSize);
  }
}
