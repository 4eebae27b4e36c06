// Where classes lie in an encoder's space: the sum of each one's unit vectors.
import { groupBy, range } from '../base/collections.js';
import { namesIn, type Example } from '../data/example.js';
import type { Scorer } from '../inference/outputs.js';
import { releasing } from '../nn/program.js';
import { addTo, centred, dot, meanOfRows, rowOf, rowsOf, zeros, type Floats } from '../nn/values.js';
import { networkModel, type Network } from './network.js';

export interface Centroid {
  /** The sum of the vectors, and its squared length. */
  total: Float32Array;
  square: number;
}

/** `members` are rows of `vectors`, each of which counts for its `weight`. */
export function centroidOf(
  vectors: Floats,
  members: readonly number[],
  weight: (row: number) => number = () => 1,
): Centroid {
  const total = new Float32Array(vectors.shape[1]);
  for (const row of members) addTo(total, rowOf(vectors, row), weight(row));
  return { total, square: dot(total, total) };
}

/** From a unit vector's `product` with the total. If it is a member, the centroid is taken without it. */
export const cosineWith = ({ square }: Centroid, product: number, isMember: boolean) =>
  isMember ? (product - 1) / Math.sqrt(square - 2 * product + 1) : product / Math.sqrt(square);

/** `[centroids, width]`, each at length 1. One with no members stays at 0. */
export function directionsOf(centroids: readonly Centroid[]): Floats {
  const directions = zeros([centroids.length, centroids[0].total.length]);
  centroids.forEach(({ total, square }, k) => addTo(rowOf(directions, k), total, square && 1 / Math.sqrt(square)));
  return directions;
}

/** The direction of each class, from the first rows of `vectors` and their `targets [rows, classes]`. */
export function classMeans(vectors: Floats, targets: Floats): Floats {
  const [rows, classes] = targets.shape;
  const centroids = range(classes).map((k) => {
    const share = (row: number) => targets.data[row * classes + k];
    return centroidOf(vectors, range(rows).filter(share), share);
  });
  return directionsOf(centroids);
}

/** More rows of a class than this would cost time, and place its anchor no better. */
const MOST_ROWS = 20;

const classOf = (row: Example) => row.label ?? namesIn(row)[0];

/** A text that is far from all of these is off-topic. */
export function anchorsOf(rows: readonly Example[], vectors: Floats): Floats {
  const classes = groupBy(rows.keys(), (i) => classOf(rows[i]));
  return directionsOf(Array.from(classes.values(), (members) => centroidOf(vectors, members)));
}

/** Adds them to a trained network's parameters. */
export async function addAnchors(network: Network, rows: readonly Example[]): Promise<void> {
  const some = [...groupBy(rows, classOf).values()].flatMap((members) => members.slice(0, MOST_ROWS));
  const { vectors } = await releasing(networkModel(network), (model) => model.infer(some));
  network.parameters.set('head.anchors', anchorsOf(some, vectors!));
}

/** Rows that share an anchor. More would blur it, and with one it would give away that row's text. */
const GROUP_ROWS = 3;
const POWER_STEPS = 8;

/** Groups of rows that are alike, by halving them along their first principal component (Boley 1998). */
function smallGroups(vectors: Floats, members: number[]): number[][] {
  const groups = Math.floor(members.length / GROUP_ROWS);
  if (groups < 2) return [members];
  const own = rowsOf(vectors, members);
  const spread = centred(own, meanOfRows(own));
  const order = range(members.length);
  let places = order.map((i) => Number(i === 0));
  for (let step = 0; step < POWER_STEPS; step++) {
    const { data: axis } = directionsOf([centroidOf(spread, order, (i) => places[i])]);
    places = order.map((i) => dot(rowOf(spread, i), axis));
  }
  const sorted = order.sort((a, b) => places[a] - places[b]).map((i) => members[i]);
  const cut = Math.floor((members.length * Math.floor(groups / 2)) / groups);
  return [sorted.slice(0, cut), sorted.slice(cut)].flatMap((half) => smallGroups(vectors, half));
}

/** More rows than this would cost time and space, and tell what is in scope no better. */
const MOST_ANCHORED = 3_000;

/** Several anchors for each class, which follow its shape. They tell a near miss from a class better than its centre. */
export async function fineAnchors(model: Scorer, rows: readonly Example[]): Promise<Floats> {
  const ranked = [...groupBy(rows, classOf).values()].flatMap((members) => members.map((row, i) => ({ row, i })));
  const some = ranked
    .sort((a, b) => a.i - b.i)
    .slice(0, MOST_ANCHORED)
    .map(({ row }) => row);
  const vectors = (await model.infer(some)).vectors!;
  const classes = [...groupBy(some.keys(), (i) => classOf(some[i])).values()];
  return directionsOf(
    classes.flatMap((members) => smallGroups(vectors, members)).map((group) => centroidOf(vectors, group)),
  );
}
