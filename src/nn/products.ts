import { Graph } from './graph.js';
import { linear } from './ops.js';
import { compile, onDemand } from './program.js';
import { zeros, type Floats } from './values.js';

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
