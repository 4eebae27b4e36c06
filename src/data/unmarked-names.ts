// A new row with a bare name in it would teach that such names are no entities.
import { groupBy } from '../base/collections.js';
import type { Example } from './example.js';

type Marked = Pick<Example, 'text' | 'label' | 'spans'>;

/** A word needs its mark if the user's rows give it one this often, and in this share of its places. */
const USUALLY = { times: 3, share: 0.75 };

function wordsIn({ text, label, spans = [] }: Marked) {
  return Array.from(text.matchAll(/\p{L}{2,}/gu), ({ 0: word, index }) => ({
    label,
    key: word.toLowerCase(),
    // A capital that does not start a sentence.
    isName: /^\p{Lu}/u.test(word) && /[\p{L}\p{N},] $/u.test(text.slice(Math.max(0, index - 2), index)),
    isMarked: spans.some(({ start, end }) => start <= index && index < end),
  }));
}

/**
 * Tells whether a row leaves bare a word that the `rows` of its label usually mark, or a name that is new to `rows`
 * where they mark the names of its label.
 */
export function unmarkedNameTest(rows: readonly Marked[]): (row: Marked) => boolean {
  const words = rows.flatMap(wordsIn);
  const placesOf = groupBy(words, ({ label, key }) => `${label}\n${key}`);
  const usuallyMarked = new Set<string>();
  for (const [word, places] of placesOf) {
    const marked = places.filter(({ isMarked }) => isMarked).length;
    if (marked >= Math.max(USUALLY.times, USUALLY.share * places.length)) usuallyMarked.add(word);
  }
  const bare = new Set(words.flatMap(({ key, isMarked }) => (isMarked ? [] : key)));
  const marking = new Set(words.filter(({ isName, isMarked }) => isName && isMarked).map(({ label }) => label));
  return (row) =>
    wordsIn(row).some(
      ({ label, key, isName, isMarked }) =>
        !isMarked && (usuallyMarked.has(`${label}\n${key}`) || (isName && marking.has(label) && !bare.has(key))),
    );
}
