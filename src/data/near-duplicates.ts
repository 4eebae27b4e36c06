// MinHash with banding (Broder 1997) proposes pairs of rows, and their exact word overlap decides.
// We depart from it in two ways: a row meets only the latest row of its bucket, which keeps the work linear,
// and groups have a largest size, because templated rows would otherwise chain into one group.
import { groupBy, range } from '../base/collections.js';
import { boilerplateOf, withoutBoilerplate } from './boilerplate.js';
import { foldedText, textKey, type Example } from './example.js';
import { wordsOf } from './tokens.js';

/** Shared words over all words. One word replaced among six gives 5/7. */
const SIMILAR = 0.7;
/** Two rows at the threshold share a bucket with probability 1 - (1 - 0.7³)²⁰, which is 0.9998. */
const BANDS = 20;
const HASHES_PER_BAND = 3;
/** This many near-duplicates stay together however small their class is. */
const SMALLEST_LIMIT = 4;

// Bound once, because looking up a global in the hot loop is slow inside a VM context.
const { imul, min } = Math;

function tellingWords(text: string): string[] {
  const tokens = wordsOf(foldedText(text));
  const words = tokens.filter((token) => /[\p{L}\p{N}]/u.test(token));
  return words.length > 0 ? words : tokens;
}

/** MurmurHash3's finaliser. */
function mix(value: number): number {
  value = imul(value ^ (value >>> 16), 0x85ebca6b);
  value = imul(value ^ (value >>> 13), 0xc2b2ae35);
  return value ^ (value >>> 16);
}

function hashWord(word: string): number {
  let hash = 0;
  for (let i = 0; i < word.length; i++) hash = mix(hash + word.charCodeAt(i));
  return hash;
}

function bucketOf(words: Int32Array, band: number): number {
  let bucket = 0;
  for (let k = 0; k < HASHES_PER_BAND; k++) {
    const salt = mix(band * HASHES_PER_BAND + k + 1);
    let least = 0x7fffffff;
    for (let i = 0; i < words.length; i++) least = min(least, mix(words[i] ^ salt));
    bucket = mix(bucket ^ least);
  }
  return bucket;
}

/** The Jaccard index of two sorted sets. */
function overlap(a: Int32Array, b: Int32Array): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length; i++) {
    while (j < b.length && b[j] < a[i]) j++;
    if (j < b.length && b[j] === a[i]) shared++;
  }
  return shared / (a.length + b.length - shared);
}

/**
 * Groups rows that would give each other away. Rows with the same text always share a group.
 * Similar rows of one class do too, until the group holds `largestShare` of that class.
 */
export function groupNearDuplicates(
  examples: readonly Example[],
  classOf: (example: Example) => unknown,
  largestShare: number,
): Example[][] {
  const rows = range(examples.length);
  const parent = [...rows];
  const size = rows.map(() => 1);
  const root = (row: number): number => {
    for (; parent[row] !== row; row = parent[row]) parent[row] = parent[parent[row]];
    return row;
  };
  const join = (row: number, other: number, limit = Infinity): void => {
    const a = root(row);
    const b = root(other);
    if (a === b || size[a] + size[b] > limit) return;
    parent[b] = a;
    size[a] += size[b];
  };

  for (const same of groupBy(rows, (row) => textKey(examples[row].text)).values()) {
    for (const row of same) join(same[0], row);
  }

  // A long template would make rows alike that share nothing else.
  const boilerplate = boilerplateOf(examples);
  const wordSets = examples.map(({ text }) =>
    Int32Array.from(new Set(tellingWords(withoutBoilerplate(text, boilerplate)).map(hashWord))).sort(),
  );
  for (const members of groupBy(rows, (row) => classOf(examples[row])).values()) {
    const limit = Math.max(SMALLEST_LIMIT, members.length * largestShare);
    for (let band = 0; band < BANDS; band++) {
      const latest = new Map<number, number>();
      for (const row of members) {
        const bucket = bucketOf(wordSets[row], band);
        const other = latest.get(bucket);
        if (other !== undefined && overlap(wordSets[row], wordSets[other]) >= SIMILAR) join(other, row, limit);
        latest.set(bucket, row);
      }
    }
  }
  return Array.from(groupBy(rows, root).values(), (group) => group.map((row) => examples[row]));
}
