import { range } from '../base/collections.js';
import { Graph } from './graph.js';
import { linear } from './ops.js';
import { compile, onDemand, releasing } from './program.js';
import { rowOf, rowsOf, zeros, type Floats } from './values.js';

/** The rows whose products with all others are in memory at once. */
const CHUNK = 256;

export interface Neighbour {
  row: number;
  cosine: number;
}

/** For each of some unit vectors, the `count` others that are nearest to it, the nearest first. */
export async function nearestNeighbours(vectors: Floats, count: number): Promise<Neighbour[][]> {
  const [rows, width] = vectors.shape;
  const g = new Graph();
  const all = g.input('all', 'float32', vectors.shape);
  const program = await compile(g, {
    cosines: linear(g.input('some', 'float32', ['some', width]), all, undefined, true),
  });
  const found: Neighbour[][] = [];
  await releasing(program, async () => {
    while (found.length < rows) {
      const chunk = range(Math.min(CHUNK, rows - found.length)).map((i) => found.length + i);
      const { cosines } = await program.run({ all: vectors, some: rowsOf(vectors, chunk) });
      chunk.forEach((own, i) => found.push(largest(rowOf(cosines, i), own, count)));
    }
  });
  return found;
}

function largest(cosines: Float32Array, own: number, count: number): Neighbour[] {
  const kept: Neighbour[] = [];
  cosines.forEach((cosine, row) => {
    if (row === own || (kept.length === count && cosine <= kept[count - 1].cosine)) return;
    kept.push({ row, cosine });
    kept.sort((a, b) => b.cosine - a.cosine);
    kept.splice(count);
  });
  return kept;
}

/** It has no weights, so one serves every shape and is never released. */
const program = onDemand(() => {
  const g = new Graph();
  const left = g.input('left', 'float32', ['lefts', 'width']);
  const right = g.input('right', 'float32', ['rights', 'width']);
  return compile(g, { result: linear(left, right, undefined, true) });
});

/** `[lefts, rights]`: the dot product of each row of one matrix with each row of another. */
export async function products(left: Floats, right: Floats): Promise<Floats> {
  if (left.shape[0] === 0 || right.shape[0] === 0) return zeros([left.shape[0], right.shape[0]]);
  return (await program.run({ left, right })).result;
}
