// Groups of unlabelled texts that lie close together, and far from every class.
import { groupBy, range, sum } from '../base/collections.js';
import { centroidOf, cosineWith, directionsOf } from '../models/centroids.js';
import { nearestNeighbours } from '../nn/neighbours.js';
import { dot } from '../nn/values.js';
import { closenessTo, matrixOf, vectorsOf, type Encoded, type Taught } from './encoded.js';

const SIZE = 8;
const MOST_GROUPS = 6;
/** Only the texts that are furthest from the classes are searched. */
const SEARCHED = { most: 1_000, share: 1 / 3, least: 100 };
/** A group's centre is this many times further from the nearest class than from its own members. */
const LEAST_RATIO = 2.5;

const centroidOfAll = (texts: readonly Encoded[]) => centroidOf(matrixOf(vectorsOf(texts)), range(texts.length));
const centreOf = (texts: readonly Encoded[]) => directionsOf([centroidOfAll(texts)]).data;

/** The mean cosine of each member with the centre of the others. */
function cohesionOf(members: readonly Encoded[]): number {
  const centroid = centroidOfAll(members);
  return sum(members.map(({ vector }) => cosineWith(centroid, dot(vector, centroid.total), true))) / members.length;
}

/** The members of each group, the clearest group first. There are none unless the rows have classes. */
export async function findGroups<T extends Encoded>(
  pool: readonly T[],
  rows: readonly Taught[],
  offTopic: readonly Encoded[],
): Promise<T[][]> {
  const uses = rows.flatMap((row) => (row.labels ?? [row.label ?? []].flat()).map((label) => ({ label, row })));
  const classes = [...groupBy(uses, ({ label }) => label).values()];
  if (classes.length === 0 || pool.length < SIZE) return [];
  const known = [...classes.map((members) => centreOf(members.map(({ row }) => row))), ...vectorsOf(offTopic)];
  const closeness = await closenessTo(pool, known);
  const far = range(pool.length)
    .sort((a, b) => closeness[a] - closeness[b])
    .slice(0, Math.min(SEARCHED.most, Math.max(SEARCHED.least, SEARCHED.share * pool.length)))
    .map((i) => pool[i]);

  const neighbours = await nearestNeighbours(matrixOf(vectorsOf(far)), SIZE - 1);
  const groups = neighbours.map((found, i) => {
    const members = [far[i], ...found.map(({ row }) => far[row])];
    return { members, vector: centreOf(members) };
  });
  const toClass = await closenessTo(groups, known);
  const ranked = groups
    .map((group, i) => ({ ...group, toClass: toClass[i], ratio: (1 - toClass[i]) / (1 - cohesionOf(group.members)) }))
    .filter(({ ratio }) => ratio >= LEAST_RATIO)
    .sort((a, b) => b.ratio - a.ratio);

  const kept: typeof ranked = [];
  for (const group of ranked) {
    const repeats = ({ members, vector }: typeof group) =>
      dot(vector, group.vector) > group.toClass || members.some((member) => group.members.includes(member));
    if (kept.length < MOST_GROUPS && !kept.some(repeats)) kept.push(group);
  }
  return kept.map(({ members }) => members);
}
