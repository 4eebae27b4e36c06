// A model learns nothing from its own answers. But a pool of texts knows two things that it does not: texts that lie
// close together tend to share a class, and no class is likely to be starved while others overflow.
import { range, sum } from '../../base/collections.js';
import { softmaxRows } from '../../inference/decoders.js';
import { nearestNeighbours } from '../../nn/neighbours.js';
import { centred, joinedVectors, meanOfRows, rowOf, type Floats } from '../../nn/values.js';

const NEIGHBOURS = 8;
const ROUNDS = { spreading: 10, balancing: 20 };
/** How far the classes' sizes are moved towards those of the user's rows, from 0 to 1. */
const BALANCING = 0.5;
/** A pool whose classes are less alike in size to those than this has a mix of its own, which is left as it is. */
const LEAST_LIKENESS = 0.75;
/** Spreading blurs the probabilities, and a student would learn the blur. */
const SCALE = 2;
/** A teacher that has only names is unsure, and favours some for no reason. So the pool counts for more against it. */
const FROM_NAMES = { pull: 3, scale: 2.5 };

/** Label spreading (Zhou et al. 2004) over the graph of nearest neighbours. */
async function smoothed(shares: Floats, vectors: Floats, pull: number): Promise<Floats> {
  const edges = (await nearestNeighbours(vectors, NEIGHBOURS)).flatMap((found, from) =>
    found.map(({ row: to, cosine }) => ({ from, to, weight: pull * Math.max(cosine, 0) ** 3 })),
  );
  let current = shares;
  for (let round = 0; round < ROUNDS.spreading; round++) {
    const next = structuredClone(shares);
    for (const { from, to, weight } of edges) {
      rowOf(current, to).forEach((share, k) => (next.data[from * shares.shape[1] + k] += weight * share));
      rowOf(current, from).forEach((share, k) => (next.data[to * shares.shape[1] + k] += weight * share));
    }
    current = weighted(next, () => 1);
  }
  return current;
}

/** Each class's shares times its weight, with rows that sum to 1 again. */
function weighted({ data, shape }: Floats, weightOf: (label: number) => number): Floats {
  const weights = range(shape[1]).map(weightOf);
  const result = { data: data.map((share, i) => share * weights[i % shape[1]]), shape };
  for (const i of range(shape[0])) {
    const row = rowOf(result, i);
    const total = sum(row);
    for (let k = 0; k < row.length; k++) row[k] /= total;
  }
  return result;
}

/** Sinkhorn's scaling, part of the way to classes of the `expected` shares. */
function balanced(shares: Floats, expected: readonly number[]): Floats {
  const divergence = sum(meanOfRows(shares).data.map((size, k) => size && size * Math.log(size / expected[k])));
  if (Math.exp(-divergence) < LEAST_LIKENESS) return shares;
  const weights = expected.map(() => 1);
  for (let round = 0; round < ROUNDS.balancing; round++) {
    const sizes = meanOfRows(weighted(shares, (k) => weights[k])).data;
    sizes.forEach((size, k) => (weights[k] *= Math.sqrt(expected[k] / (size + 1e-9))));
  }
  return weighted(shares, (k) => weights[k] ** BALANCING);
}

/** Better logits for a pool, from a teacher's logits, its members' vectors, and each class's share of the user's rows. */
export async function spread(
  logits: Floats,
  vectors: readonly Floats[],
  expected: readonly number[],
  fromNames = false,
): Promise<Floats> {
  // Two classes are mostly opposites, such as praise and blame. Those lie close together, and in any mix.
  if (expected.length === 2) return logits;
  const own = softmaxRows(fromNames ? centred(logits, meanOfRows(logits)) : logits, fromNames ? FROM_NAMES.scale : 1);
  const shares =
    vectors.length > 0 ? await smoothed(own, joinedVectors(vectors), fromNames ? FROM_NAMES.pull : 1) : own;
  const { data, shape } = balanced(shares, expected);
  return { data: data.map((share) => SCALE * Math.log(share + 1e-12)), shape };
}
