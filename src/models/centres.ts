// The centre of a class's unit vectors, from which one of them can be left out exactly.
import { addTo, dot, rowOf, type Floats } from '../nn/values.js';

export interface Centre {
  /** The sum of the vectors, and its squared length. */
  total: Float32Array;
  square: number;
}

export function centreOf(vectors: Floats, members: readonly number[]): Centre {
  const total = new Float32Array(vectors.shape[1]);
  for (const i of members) addTo(total, rowOf(vectors, i));
  return { total, square: dot(total, total) };
}

/** From a unit vector's `product` with the total. If it is a member, the centre is taken without it. */
export const cosineWith = ({ square }: Centre, product: number, isMember: boolean) =>
  isMember ? (product - 1) / Math.sqrt(square - 2 * product + 1) : product / Math.sqrt(square);
