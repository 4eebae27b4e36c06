import { textKey } from '../../data/example.js';
import type { Candidate } from './generate.js';

export type Flaw = 'cut off' | 'garbled' | 'copy' | 'duplicate' | 'judge gave no label';

/** Markup, special tokens, broken characters, a syllable said three times, or a word or phrase said twice running. */
const ODDITIES =
  /<\/?[\w|]+>|\[(?:UNK|MASK|SEP|CLS|PAD)\]|##|[\ufffd\p{Cc}]|(\p{L}{2,4})\1\1|(?<!\S)((?:\p{L}+ ){0,3}\p{L}+) \2(?![\p{L}'’])/giu;

const odditiesIn = (text: string) => text.toLowerCase().match(ODDITIES) ?? [];

/** What rules each candidate out before any judge sees it. An oddity that the user's own rows have is no flaw. */
export function screen(candidates: readonly Candidate[], rows: readonly { text: string }[]): (Flaw | undefined)[] {
  const own = new Set(rows.map(({ text }) => textKey(text)));
  const usual = new Set(rows.flatMap(({ text }) => odditiesIn(text)));
  const seen = new Set<string>();
  return candidates.map(({ text, finished }) => {
    if (!finished) return 'cut off';
    if (!/\p{L}/u.test(text) || odditiesIn(text).some((oddity) => !usual.has(oddity))) return 'garbled';
    const key = textKey(text);
    if (own.has(key)) return 'copy';
    if (seen.has(key)) return 'duplicate';
    seen.add(key);
    return undefined;
  });
}

/** A text for the judge. One from the generator has the label that it was prompted with, and a real one has none. */
export type Sound = { text: string; label?: string } & Pick<Candidate, 'fluency' | 'source'>;
export type Flawed = { text: string; label: string; reason: Flaw };

/** The sound candidates, followed by the `unlabelled` texts, and the others. */
export function screenCandidates(
  candidates: readonly Candidate[],
  rows: readonly { text: string }[],
  unlabelled: readonly string[],
) {
  const real = unlabelled.map((text) => ({ text }));
  const flaws = screen(candidates, [...rows, ...real]);
  const sound: Sound[] = candidates.flatMap(({ finished, ...candidate }, i) => (flaws[i] ? [] : candidate));
  const flawed: Flawed[] = candidates.flatMap(({ text, label }, i) =>
    flaws[i] ? { text, label, reason: flaws[i] } : [],
  );
  return { sound: [...sound, ...real], flawed };
}
