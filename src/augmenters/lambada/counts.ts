import { clamp, groupBy, sum } from '../../base/collections.js';
import { counted, formatCount, listed } from '../../base/messages.js';
import { underEachLabel, type Example } from '../../data/example.js';
import { LIMITS } from '../../data/limits.js';
import type { Order } from '../writers/generate.js';
import { PASSAGE_TOKENS } from '../writers/passages.js';

/** Candidates generated for each row wanted. */
export const OVERSAMPLING = { paper: 10, ours: 2, fluent: 3 };

/** By default both recipes generate the same candidates: this many for each real row, within the two caps. */
const CANDIDATES = { perRow: 20, most: 8_000, mostTokens: 110_000 };
/** A fluent writer is slower, so its candidates grow only with the root of the rows. */
const FLUENT_CANDIDATES = { perRootOfRows: 150, mostTokens: 42_000 };
/** Past this much real text new rows add little, so the cap on tokens falls in proportion, down to a share of itself. */
const AMPLE = { characters: 100_000, leastShare: 1 / 3 };
/** The share of them that is spread evenly. The rest go to the smallest classes first. */
const EVEN_SHARE = 0.25;
/** `lambada` keeps one candidate in two, so a real row is worth two when classes are levelled. */
const CANDIDATES_PER_KEPT = OVERSAMPLING.ours;
const SHARD_CANDIDATES = 512;

/** A count for every class, or counts by label. A class that is not named gets its default. */
export type PerClass = number | [label: string, count: number][];

/** About how many tokens the generator writes for a text like this one. */
export function expectedTokens(text: string): number {
  return Math.min(Buffer.byteLength(text) / 4.3 + 1, 0.85 * PASSAGE_TOKENS);
}

/** About how many tokens an encoder reads. */
export const tokensIn = (rows: readonly { text: string }[] = []) => sum(rows.map(({ text }) => text.length / 4 + 2));

/** What raises the smallest `sizes` to one level, using `total`. */
function levelling(sizes: number[], total: number): number[] {
  const ascending = sizes.toSorted((a, b) => a - b);
  let count = 0;
  let held = 0;
  while (count < sizes.length && ascending[count] * count - held < total) held += ascending[count++];
  return sizes.map((size) => Math.max(0, (total + held) / count - size));
}

/** How many new rows each class wants, by sorted label. `oversampling` is its candidates for each, and `share` scales the defaults. */
export function wantedCounts(
  rows: readonly Example[],
  oversampling: number,
  perClass?: PerClass,
  share = 1,
): Map<string, number> {
  const fluent = oversampling === OVERSAMPLING.fluent;
  const mostTokens = (fluent ? FLUENT_CANDIDATES : CANDIDATES).mostTokens;
  const usual = fluent ? FLUENT_CANDIDATES.perRootOfRows * Math.sqrt(rows.length) : CANDIDATES.perRow * rows.length;
  const classes = [...groupBy(underEachLabel(rows), ({ label }) => label)].sort(([a], [b]) => (a < b ? -1 : 1));
  const meanTokens = sum(rows.map(({ text }) => expectedTokens(text))) / rows.length;
  const need = clamp(AMPLE.characters / sum(rows.map(({ text }) => text.length)), AMPLE.leastShare, 1);
  const total = share * Math.min(usual, CANDIDATES.most, (need * mostTokens) / meanTokens);
  const extra = levelling(
    classes.map(([, { length }]) => CANDIDATES_PER_KEPT * length),
    (1 - EVEN_SHARE) * total,
  );
  const given = new Map(Array.isArray(perClass) ? perClass : []);
  return new Map(
    classes.map(([label], i) => {
      // In tens, which both recipes divide.
      const unit = fluent ? oversampling : 10;
      const candidates = unit * Math.max(1, Math.round(((EVEN_SHARE * total) / classes.length + extra[i]) / unit));
      return [label, typeof perClass === 'number' ? perClass : (given.get(label) ?? candidates / oversampling)];
    }),
  );
}

/** What is wrong with `--per-class` for these rows. */
export function checkCounts(rows: readonly Example[], oversampling: number, perClass?: PerClass): (string | false)[] {
  if (perClass === undefined) return [];
  const wanted = wantedCounts(rows, oversampling, perClass);
  const unknown = Array.isArray(perClass) ? perClass.map(([label]) => label).filter((label) => !wanted.has(label)) : [];
  const count = oversampling * sum(wanted.values());
  return [
    unknown.length > 0 && `--per-class names ${listed(unknown)}, which the file has no rows of`,
    count === 0 && '--per-class asks for no rows',
    count > LIMITS.candidates &&
      `--per-class needs ${counted(count, 'candidate')}, over the limit of ${formatCount(LIMITS.candidates)}`,
  ];
}

/** Cuts the candidates of each class into shards of nearly equal size. */
export function shardsOf(candidates: Map<string, number>): Order[][] {
  const total = sum(candidates.values());
  const size = Math.ceil(total / Math.ceil(total / SHARD_CANDIDATES));
  const shards: Order[][] = [];
  let room = 0;
  for (const [label, all] of candidates) {
    for (let first = 0; first < all;) {
      if (room === 0) shards.push([]);
      room ||= size;
      const count = Math.min(room, all - first);
      shards[shards.length - 1].push({ label, first, count });
      first += count;
      room -= count;
    }
  }
  return shards;
}
