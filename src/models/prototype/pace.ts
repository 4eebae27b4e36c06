// How hard fine-tuning pulls on the encoder, going by the unit vectors that it gives the rows beforehand.
import { argmax, clamp, groupBy, range } from '../../base/collections.js';
import type { Example } from '../../data/example.js';
import { dot, meanOfRows, rowOf, type Floats } from '../../nn/values.js';
import { centroidOf, cosineWith } from '../centroids.js';

/** For vectors that lie as far apart as `spread`. */
const SCALE = { byLogOfClasses: 4.6, least: 8, spread: 0.8, leastSpread: 0.15 };
/** The rate doubles between these shares of rows that the frozen encoder misplaces. */
const MISPLACED = { few: 0.3, many: 0.45 };
const MOST_TRIED = 1_000;

/**
 * Under a high scale a few classes are told apart at once, and the encoder learns nothing. So the scale grows with the
 * classes, and with how close together the vectors lie.
 */
export function trainingScale(classes: number, vectors: Floats): number {
  const { data: mean } = meanOfRows(vectors);
  const spread = Math.max(1 - dot(mean, mean), SCALE.leastSpread);
  return Math.max(SCALE.least, SCALE.byLogOfClasses * Math.log(classes)) * Math.sqrt(SCALE.spread / spread);
}

/** The share of rows that lie nearer to another class's centre than to that of their own class without them. */
function misplacedShare(rows: readonly Example[], vectors: Floats): number {
  const classes = [...groupBy(range(rows.length), (i) => rows[i].label).values()].map((members) => ({
    members,
    ...centroidOf(vectors, members),
  }));
  const most = Math.ceil(MOST_TRIED / classes.length);
  const misplaced = classes.flatMap(({ members }, home) =>
    (members.length > 1 ? members.slice(0, most) : []).map((i) => {
      const cosines = classes.map((centre, k) => cosineWith(centre, dot(rowOf(vectors, i), centre.total), k === home));
      return argmax(cosines) !== home;
    }),
  );
  return misplaced.filter(Boolean).length / Math.max(1, misplaced.length);
}

/** From 1 to 2. An encoder that suits the task has more to lose than to gain. `vectors` start with those of `rows`. */
export function rateFactor(rows: readonly Example[], vectors: Floats): number {
  const { few, many } = MISPLACED;
  return 1 + clamp((misplacedShare(rows, vectors) - few) / (many - few), 0, 1);
}
