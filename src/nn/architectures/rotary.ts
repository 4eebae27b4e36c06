// The angles of rotary positions (Su et al. 2021), and the ways in which they are slowed down for longer texts.
import { clamp, range } from '../../base/collections.js';
import { zeros, type Floats } from '../values.js';

/** As in a config.json. */
export interface RopeParameters {
  rope_type?: keyof typeof SCALINGS;
  rope_theta?: number;
  factor?: number;
  original_max_position_embeddings?: number;
  low_freq_factor?: number;
  high_freq_factor?: number;
  beta_fast?: number;
  beta_slow?: number;
  truncate?: boolean;
  attention_factor?: number;
  mscale?: number;
  mscale_all_dim?: number;
}

/** For each pair of channels, the share of its frequency that is divided by the factor. */
type Slowed = (frequencies: number[], rope: RopeParameters) => number[];

const DEFAULT_BASE = 10_000;

/** Slows the pairs that turn only a few times within the original length. */
const llama3: Slowed = (frequencies, rope) => {
  const { low_freq_factor: low = 1, high_freq_factor: high = 4 } = rope;
  const turns = frequencies.map((frequency) => (rope.original_max_position_embeddings! * frequency) / (2 * Math.PI));
  return turns.map((count) => clamp((high - count) / (high - low), 0, 1));
};

/** YaRN (Peng et al. 2024) does the same with a ramp over the pairs' places. */
const yarn: Slowed = ({ length }, rope) => {
  const pairThatTurns = (count: number) =>
    (length * Math.log(rope.original_max_position_embeddings! / (2 * Math.PI * count))) /
    Math.log(rope.rope_theta ?? DEFAULT_BASE);
  const fast = pairThatTurns(rope.beta_fast ?? 32);
  const slow = pairThatTurns(rope.beta_slow ?? 1);
  const low = Math.max(rope.truncate === false ? fast : Math.floor(fast), 0);
  const high = Math.min(rope.truncate === false ? slow : Math.ceil(slow), 2 * length - 1);
  return range(length).map((pair) => clamp((pair - low) / (high - low || 0.001), 0, 1));
};

export const SCALINGS = {
  default: (frequencies: number[]) => frequencies.map(() => 0),
  linear: (frequencies: number[]) => frequencies.map(() => 1),
  llama3,
  yarn,
};

/** YaRN also lengthens queries and keys. */
function gainOf({ rope_type, factor = 1, attention_factor, mscale, mscale_all_dim }: RopeParameters): number {
  if (rope_type !== 'yarn') return 1;
  const gain = (scale: number) => 1 + 0.1 * scale * Math.log(Math.max(factor, 1));
  return attention_factor ?? (mscale && mscale_all_dim ? gain(mscale) / gain(mscale_all_dim) : gain(1));
}

/** A function from positions to the `cos` and `sin` that `rotate` takes, for heads of a `width`. */
export function rotaryTables(rope: RopeParameters, width: number) {
  const half = width / 2;
  const plain = range(half).map((i) => (rope.rope_theta ?? DEFAULT_BASE) ** (-i / half));
  const slowed = SCALINGS[rope.rope_type ?? 'default'](plain, rope);
  const frequencies = plain.map((frequency, i) => frequency * (1 - slowed[i] + slowed[i] / (rope.factor ?? 1)));
  const gain = gainOf(rope);
  return (positions: readonly number[]): { cos: Floats; sin: Floats } => {
    const cos = zeros([positions.length, 1, 2, half]);
    const sin = zeros(cos.shape);
    positions.forEach((position, token) => {
      frequencies.forEach((frequency, i) => {
        const first = token * width + i;
        cos.data[first + half] = gain * Math.cos(position * frequency);
        sin.data[first + half] = gain * Math.sin(position * frequency);
        // The first half turns the other way.
        cos.data[first] = cos.data[first + half];
        sin.data[first] = -sin.data[first + half];
      });
    });
    return { cos, sin };
  };
}
