// Limited-memory BFGS with a backtracking line search (Nocedal & Wright, algorithm 7.4), for smooth convex losses.
import { addTo, dot } from './values.js';

const MEMORY = 10;
const MOST_STEPS = 500;
const MOST_HALVINGS = 20;
/** It stops when no entry of the gradient is larger. */
const TOLERANCE = 1e-5;

export type Objective = (point: Float32Array) => Promise<{ loss: number; gradient: Float32Array }>;

function plus(a: Float32Array, factor: number, b: Float32Array): Float32Array {
  const result = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) result[i] = a[i] + factor * b[i];
  return result;
}

interface Move {
  step: Float32Array;
  /** The change of the gradient over the step. */
  change: Float32Array;
  curvature: number;
}

/** The gradient times the inverse Hessian that the latest moves imply. */
function precondition(gradient: Float32Array, moves: Move[]): Float32Array {
  if (moves.length === 0) return gradient;
  const result = gradient.slice();
  const alongs = moves.map(({ step, change, curvature }) => {
    const along = dot(step, result) / curvature;
    addTo(result, change, -along);
    return along;
  });
  addTo(result, result, moves[0].curvature / dot(moves[0].change, moves[0].change) - 1);
  for (const [i, { step, change, curvature }] of [...moves.entries()].reverse())
    addTo(result, step, alongs[i] - dot(change, result) / curvature);
  return result;
}

export async function minimise(
  objective: Objective,
  start: Float32Array,
  mostSteps = MOST_STEPS,
): Promise<Float32Array> {
  let point = start;
  let here = await objective(point);
  let moves: Move[] = [];
  for (let count = 0; count < mostSteps && here.gradient.some((slope) => Math.abs(slope) > TOLERANCE); count++) {
    const uphill = precondition(here.gradient, moves);
    const descent = dot(uphill, here.gradient);
    let length = 2;
    let next: Float32Array;
    let there: typeof here;
    do {
      // No step lowers the loss any more at float32's precision.
      if ((length /= 2) < 2 ** -MOST_HALVINGS) return point;
      next = plus(point, -length, uphill);
      there = await objective(next);
    } while (!(there.loss < here.loss - 1e-4 * length * descent));
    const step = plus(next, -1, point);
    const change = plus(there.gradient, -1, here.gradient);
    const curvature = dot(step, change);
    if (curvature > 0) moves = [{ step, change, curvature }, ...moves].slice(0, MEMORY);
    point = next;
    here = there;
  }
  return point;
}
