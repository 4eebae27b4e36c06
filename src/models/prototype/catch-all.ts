// A class such as `other` has no centre: its texts are simply far from the centres of the rest. So its cosine gets a
// floor, and it wins whenever no other class reaches that. It is known by its name: a few rows cannot tell it from a
// class that is merely broad, and a floor under such a class would take rows from all the others.
import { groupBy, quantile, range, sum } from '../../base/collections.js';
import { foldedText, USER, type Example } from '../../data/example.js';
import { dot, floats, rowOf, type Floats } from '../../nn/values.js';
import { centroidOf, cosineWith } from '../centroids.js';

const NAMES = new Set(
  (
    'other others misc miscellaneous unknown none noneoftheabove nointent fallback oos ood outofscope outofdomain ' +
    'offtopic irrelevant unrelated catchall sonstiges sonstige andere autre autres otro otros altro outro outros ' +
    'overig övrigt inne diğer другое прочее 其他 其它 その他 기타'
  ).split(' '),
);

const isCatchAllName = (name: string) =>
  NAMES.has(
    foldedText(name)
      .replace(/\P{L}/gu, '')
      .replace(/^(nlu|intent|label|class|default)/, ''),
  );

/** A class so named still has a centre if its rows are this alike, as a share of the usual class's. */
const COHESIVE = 0.7;
/** At most this share of the other classes' rows may fall under the floor. */
const MOST_LOST = 0.1;
/** More rows of a class than this would cost time, and place the floor no better. */
const MOST_ROWS = 20;

/** A floor for each label's cosine, or undefined if every class has a centre. `vectors` are the rows' unit vectors. */
export function catchAllFloors(rows: readonly Example[], vectors: Floats, labels: string[]): Floats | undefined {
  const named = rows.find(({ label, text, origin }) => isCatchAllName(origin === 'label-names' ? text : label!))?.label;
  if (named === undefined) return undefined;
  const own = range(rows.length).filter((i) => rows[i].origin === USER);
  const everything = centroidOf(vectors, own).total;
  const classes = Array.from(
    groupBy(own, (i) => rows[i].label),
    ([label, members]) => {
      const count = members.length;
      const { total, square } = centroidOf(vectors, members);
      // How much more alike its rows are to each other than to the rest, in cosine.
      const within = (square - count) / (count * (count - 1));
      const across = (dot(total, everything) - square) / (count * (own.length - count));
      return { label, members, total, square, cohesion: count > 1 ? within - across : 0 };
    },
  );
  // It has no rows if only its name was given.
  const catchAll = classes.find(({ label }) => label === named);
  const others = classes.filter((each) => each !== catchAll && each.members.length > 1);
  const usual = sum(others.map(({ cohesion }) => cohesion));
  if ((catchAll?.cohesion ?? 0) * others.length >= COHESIVE * usual) return undefined;

  // Each row's cosine to the nearest centre, of which its own is taken without it.
  const nearest = (home: (typeof classes)[number]) =>
    home.members
      .slice(0, MOST_ROWS)
      .map((member) =>
        Math.max(...others.map((other) => cosineWith(other, dot(rowOf(vectors, member), other.total), other === home))),
      );
  const settled = others.flatMap(nearest);
  const midway = catchAll ? (quantile(settled, 0.5) + quantile(nearest(catchAll), 0.5)) / 2 : Infinity;
  const floor = Math.min(midway, quantile(settled, MOST_LOST));
  return floats(labels.map((label) => (label === named ? floor : -1)));
}
