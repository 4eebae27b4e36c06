// The angles of rotary positions (Su et al. 2021).
import { range } from '../../base/collections.js';
import { zeros, type Floats } from '../values.js';

export interface RopeParameters {
  rope_theta?: number;
}

/** A function from positions to the `cos` and `sin` that `rotate` takes, for heads of a `width`. */
export function rotaryTables({ rope_theta: base = 10_000 }: RopeParameters, width: number) {
  const half = width / 2;
  const frequencies = range(half).map((i) => base ** (-i / half));
  return (positions: readonly number[]): { cos: Floats; sin: Floats } => {
    const cos = zeros([positions.length, 1, 2, half]);
    const sin = zeros(cos.shape);
    positions.forEach((position, token) => {
      frequencies.forEach((frequency, i) => {
        const first = token * width + i;
        cos.data[first + half] = Math.cos(position * frequency);
        sin.data[first + half] = Math.sin(position * frequency);
        // The first half turns the other way.
        cos.data[first] = cos.data[first + half];
        sin.data[first] = -sin.data[first + half];
      });
    });
    return { cos, sin };
  };
}
