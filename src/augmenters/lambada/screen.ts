import { textKey, type Example } from '../../data/example.js';
import { keepsNegations } from '../negation.js';
import { unwelcomeTest, type Unwelcome } from '../unwelcome.js';
import type { Candidate } from '../writers/generate.js';

export type Reason = 'cut off' | 'garbled' | Unwelcome | 'copy' | 'duplicate' | 'judge gave no label';

/** Markup, special tokens, broken characters, a syllable said three times, or a word or phrase said twice running. */
const ODDITIES =
  /<\/?[\w|]+>|\[(?:UNK|MASK|SEP|CLS|PAD)\]|##|[\ufffd\p{Cc}]|(\p{L}{2,4})\1\1|(?<!\S)((?:\p{L}+ ){0,3}\p{L}+) \2(?![\p{L}'’])/giu;

/** Escapes, UTF-8 read as Windows-1252, and a contraction with something else than one apostrophe in it. */
const MISSPELT =
  /\\(?:u[\da-f]{1,4}|x[\da-f]{2}|['’"])|&#?\w+;|â€.?|(?<=\p{L})(?:['’]{2,}| ['’] ?|['’] |[`´‘“”"′?])(?=(?:[stmd]|ll|re|ve)(?![\p{L}\p{N}'’"”-]))/gu;

/** What scraping makes of an apostrophe. A writer that is shown this copies it. */
const ESCAPED_APOSTROPHE = /\\u2019|\\u0027|\\'|&#0?39;|&#x27;|&apos;|&#8217;|&rsquo;|â€™/g;

const mended = <Row extends { text: string }>(row: Row) => ({
  ...row,
  text: row.text.replace(ESCAPED_APOSTROPHE, "'"),
});

const odditiesIn = (text: string) => [ODDITIES, MISSPELT].flatMap((each) => text.toLowerCase().match(each) ?? []);

type Texts = readonly { text: string }[];

/**
 * What rules each candidate out before any judge sees it. What the user's `rows` have is no flaw. The `others` may not
 * be copied either, and excuse an oddity, but no offensive word or handle.
 */
export function screen(candidates: readonly Candidate[], rows: Texts, others: Texts = []): (Reason | undefined)[] {
  const all = [...rows, ...others];
  const own = new Set(all.map(({ text }) => textKey(text)));
  const usual = new Set(all.flatMap(({ text }) => odditiesIn(text)));
  const unwelcomeIn = unwelcomeTest(rows);
  const seen = new Set<string>();
  return candidates.map(({ text, finished }) => {
    if (!finished) return 'cut off';
    if (!/\p{L}/u.test(text) || odditiesIn(text).some((oddity) => !usual.has(oddity))) return 'garbled';
    const unwelcome = unwelcomeIn(text);
    if (unwelcome) return unwelcome;
    const key = textKey(text);
    if (own.has(key)) return 'copy';
    if (seen.has(key)) return 'duplicate';
    seen.add(key);
    return undefined;
  });
}

/** A text for the judge. One from the generator has the label that it was prompted with, and a real one has none. */
export type ValidCandidate = { text: string; label?: string } & Pick<Candidate, 'fluency' | 'source'>;
export type RejectedCandidate = { text: string; label: string; reason: Reason };

/** The valid candidates, followed by the `unlabelled` texts, and the others. */
export function screenCandidates(written: readonly Candidate[], rows: Texts, unlabelled: readonly string[]) {
  const real = unlabelled.map((text) => ({ text }));
  const candidates = written.filter(({ fault, nearMiss, label }) => !fault && !nearMiss && label).map(mended);
  const reasons = screen(candidates, rows, [...rows.map(mended), ...real]);
  const valid: ValidCandidate[] = candidates.flatMap(({ finished, ...candidate }, i) => (reasons[i] ? [] : candidate));
  const rejected: RejectedCandidate[] = candidates.flatMap(({ text, label }, i) =>
    reasons[i] ? { text, label, reason: reasons[i] } : [],
  );
  return { valid: [...valid, ...real], rejected };
}

/** Tells whether a candidate is an edit of one of the `rows` that denies other things than that row. */
export function negationTest(rows: readonly Example[]): (candidate: Candidate) => boolean {
  const texts = new Map(rows.map(({ id, text }) => [id, text]));
  return ({ text, source }) => source !== undefined && !keepsNegations({ text: texts.get(source)! }, { text });
}
