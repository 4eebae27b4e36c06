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

const whole = ({ graph }: Tensor, value: number) => graph.constant(indices([value], []));

/** 0, 1, 2 and so on, from the int64 vector `[tokens]`. */
export function countTo(count: Tensor): Tensor {
  const g = count.graph;
  return g.op('Range', [whole(count, 0), g.op('Squeeze', [count]), whole(count, 1)]);
}

/** `[tokens, tokens]`: how far each key lies after each query, kept within ±`furthest`, plus `furthest`. */
export function offsetColumns(count: Tensor, furthest: number): Tensor {
  const g = count.graph;
  const positions = countTo(count);
  const offsets = g.op('Sub', [positions, g.op('Unsqueeze', [positions, g.ints(1)])]);
  const kept = g.op('Clip', [offsets, whole(count, -furthest), whole(count, furthest)]);
  return g.op('Add', [kept, whole(count, furthest)]);
}

/** `[heads, tokens, tokens]`, from the learned `table [buckets, heads]` and the int64 vector `[tokens]`. */
export function relativeBias(table: Floats, count: Tensor): Tensor {
  const g = count.graph;
  const buckets = range(2 * FURTHEST + 1).map((i) => bucketOf(i - FURTHEST));
  const byHead = g.op('Transpose', [g.constant(rowsOf(table, buckets))]);
  return g.op('Gather', [byHead, offsetColumns(count, FURTHEST)], { axis: 1 });
}
