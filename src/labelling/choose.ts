// Which texts to label next, by uncertainty herding (Bae, Oliveira & Sutherland 2025): each pick is the text that
// brings the most doubtful texts nearer to a labelled one. So picks are typical of what the model is unsure of, and a
// text like an earlier pick adds nothing. We depart from it in two ways: only the most doubtful texts take part, and a
// text's gain is weighed by its own doubt too.
import { argmax, range } from '../base/collections.js';
import { closenessTo, mapProducts, matrixOf, vectorsOf, type Encoded } from './encoded.js';

const LEAST_CANDIDATES = 1_500;
const CANDIDATES_A_PICK = 2;
/** A model never grows sure of texts that belong to no class, so those near an off-topic one count for this much. */
const OFF_TOPIC = 0.05;

/** A Gaussian kernel on unit vectors. */
const likeness = (cosine: number) => Math.exp(2 * (cosine - 1));

export interface Seen {
  labelled: readonly Encoded[];
  offTopic: readonly Encoded[];
  /** Texts that were passed over. They teach nothing, but others like them would be passed over too. */
  skipped: readonly Encoded[];
}

async function withoutOffTopic(pool: readonly Encoded[], doubts: readonly number[], { labelled, offTopic }: Seen) {
  if (offTopic.length === 0) return doubts;
  const on = await closenessTo(pool, vectorsOf(labelled));
  const off = await closenessTo(pool, vectorsOf(offTopic));
  return doubts.map((doubt, i) => (off[i] > on[i] ? OFF_TOPIC * doubt : doubt));
}

/** The `count` texts of the pool that would teach most, the best first. */
export async function choose<T extends Encoded>(
  pool: readonly T[],
  doubts: readonly number[],
  seen: Seen,
  count: number,
): Promise<T[]> {
  const weighed = await withoutOffTopic(pool, doubts, seen);
  const kept = range(pool.length)
    .sort((a, b) => weighed[b] - weighed[a])
    .slice(0, Math.max(LEAST_CANDIDATES, CANDIDATES_A_PICK * count));
  const candidates = kept.map((i) => pool[i]);
  const weights = kept.map((i) => weighed[i]);
  const vectors = vectorsOf(candidates);
  const kernel = await mapProducts(vectors, matrixOf(vectors), (cosines) => cosines.map(likeness));
  const near = await closenessTo(candidates, vectorsOf([...seen.labelled, ...seen.offTopic, ...seen.skipped]));
  const covered = near.map(likeness);

  const gains = new Float64Array(candidates.length);
  /** Adds what each candidate would do for one text, or takes it back. */
  const credit = (text: number, sign: number) => {
    const row = kernel[text];
    const weight = sign * weights[text];
    const floor = covered[text];
    for (let i = 0; i < row.length; i++) if (row[i] > floor) gains[i] += weight * (row[i] - floor);
  };
  for (const text of candidates.keys()) credit(text, 1);

  const picks = new Set<number>();
  while (picks.size < Math.min(count, candidates.length)) {
    const pick = argmax(gains.map((gain, i) => (picks.has(i) ? -Infinity : gain * weights[i])));
    picks.add(pick);
    kernel[pick].forEach((value, text) => {
      if (value <= covered[text]) return;
      credit(text, -1);
      covered[text] = value;
      credit(text, 1);
    });
  }
  return Array.from(picks, (i) => candidates[i]);
}
