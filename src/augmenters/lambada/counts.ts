import { clamp, groupBy, sum } from '../../base/collections.js';
import type { Labelled } from '../../data/example.js';
import type { Counting } from '../../spec/augmenters.js';
import type { Order } from './generate.js';
import { PASSAGE_TOKENS } from './passages.js';

/** Candidates generated for each row wanted. */
const OVER_GENERATION: Record<Counting, number> = { 'lambada-paper': 10, lambada: 2 };

/** By default both recipes generate the same candidates: this many for each real row, within the two caps. */
const CANDIDATES = { perRow: 20, most: 8_000, mostTokens: 110_000 };
/** Past this much real text new rows add little, so the cap on tokens falls in proportion, down to a share of itself. */
const AMPLE = { characters: 100_000, leastShare: 1 / 3 };
/** The share of them that is spread evenly. The rest go to the smallest classes first. */
const EVEN_SHARE = 0.25;
/** `lambada` keeps one candidate in two, so a real row is worth two when classes are levelled. */
const CANDIDATES_PER_KEPT = OVER_GENERATION.lambada;
const SHARD_CANDIDATES = 512;

/** A count for every class, or counts by label. A class that is not named gets its default. */
export type PerClass = number | [label: string, count: number][];

/** About how many tokens the generator writes for a text like this one. */
export function expectedTokens(text: string): number {
  return Math.min(Buffer.byteLength(text) / 4.3 + 1, 0.85 * PASSAGE_TOKENS);
}

/** What raises the smallest `sizes` to one level, using `total`. */
function levelling(sizes: number[], total: number): number[] {
  const ascending = sizes.toSorted((a, b) => a - b);
  let [count, held] = [0, 0];
  while (count < sizes.length && ascending[count] * count - held < total) held += ascending[count++];
  return sizes.map((size) => Math.max(0, (total + held) / count - size));
}

/** How many new rows each class wants, by sorted label. `share` scales the defaults. */
export function wantedCounts(
  rows: readonly Labelled[],
  recipe: Counting,
  perClass?: PerClass,
  share = 1,
): Map<string, number> {
  const classes = [...groupBy(rows, ({ label }) => label)].sort(([a], [b]) => (a < b ? -1 : 1));
  const meanTokens = sum(rows.map(({ text }) => expectedTokens(text))) / rows.length;
  const need = clamp(AMPLE.characters / sum(rows.map(({ text }) => text.length)), AMPLE.leastShare, 1);
  const total =
    share * Math.min(CANDIDATES.perRow * rows.length, CANDIDATES.most, (need * CANDIDATES.mostTokens) / meanTokens);
  const extra = levelling(
    classes.map(([, { length }]) => CANDIDATES_PER_KEPT * length),
    (1 - EVEN_SHARE) * total,
  );
  const given = new Map(Array.isArray(perClass) ? perClass : []);
  return new Map(
    classes.map(([label], i) => {
      // In tens, which both recipes divide.
      const candidates = 10 * Math.max(1, Math.round(((EVEN_SHARE * total) / classes.length + extra[i]) / 10));
      return [
        label,
        typeof perClass === 'number' ? perClass : (given.get(label) ?? candidates / OVER_GENERATION[recipe]),
      ];
    }),
  );
}

export function candidateCount(wanted: Map<string, number>, recipe: Counting): number {
  return sum(wanted.values()) * OVER_GENERATION[recipe];
}

/** Cuts the over-generation into shards of nearly equal size. */
export function shardsOf(wanted: Map<string, number>, recipe: Counting): Order[][] {
  const total = candidateCount(wanted, recipe);
  const size = Math.ceil(total / Math.ceil(total / SHARD_CANDIDATES));
  const shards: Order[][] = [];
  let room = 0;
  for (const [label, rows] of wanted) {
    for (let first = 0; first < rows * OVER_GENERATION[recipe];) {
      if (room === 0) shards.push([]);
      room ||= size;
      const count = Math.min(room, rows * OVER_GENERATION[recipe] - first);
      shards[shards.length - 1].push({ label, first, count });
      first += count;
      room -= count;
    }
  }
  return shards;
}
