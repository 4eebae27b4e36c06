// The relative positions of T5 (Raffel et al. 2020), as MPNet uses them.
import { range } from '../../base/collections.js';
import type { Tensor } from '../graph.js';
import { indices, rowsOf, type Floats } from '../values.js';

/** All greater distances share a bucket. */
const FURTHEST = 128;
/** Each direction has this many buckets of one distance, and as many again that widen geometrically. */
const EXACT = 8;

function bucketOf(offset: number): number {
  const distance = Math.abs(offset);
  const widening = Math.floor((EXACT * Math.log2(distance / EXACT)) / Math.log2(FURTHEST / EXACT));
  return (offset > 0 ? 2 * EXACT : 0) + (distance < EXACT ? distance : EXACT + Math.min(widening, EXACT - 1));
}

/** `[heads, tokens, tokens]`, from the learned `table [buckets, heads]` and the int64 vector `[tokens]`. */
export function relativeBias(table: Floats, count: Tensor): Tensor {
  const g = count.graph;
  const whole = (value: number) => g.constant(indices([value], []));
  const buckets = range(2 * FURTHEST + 1).map((i) => bucketOf(i - FURTHEST));
  const positions = g.op('Range', [whole(0), g.op('Squeeze', [count]), whole(1)]);
  const offsets = g.op('Sub', [positions, g.op('Unsqueeze', [positions, g.ints(1)])]);
  const columns = g.op('Add', [g.op('Clip', [offsets, whole(-FURTHEST), whole(FURTHEST)]), whole(FURTHEST)]);
  return g.op('Gather', [g.op('Transpose', [g.constant(rowsOf(table, buckets))]), columns], { axis: 1 });
}
