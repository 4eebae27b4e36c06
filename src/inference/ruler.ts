// What a tagger knows beside its weights, as spaCy's entity ruler does. It moves the scores, and the CRF still decides.
import { argmax } from '../base/collections.js';
import { shortHash } from '../base/hash.js';
import type { Range, Span } from '../data/example.js';
import { wordsOf } from '../data/tokens.js';
import { matchesOf, type Pattern } from './patterns.js';
import { typeAndRole } from './tags.js';

/** What is left of a word beside a mention: a mention of the type `rest`, or nothing. */
export interface Affix {
  type: string;
  side: keyof Range;
  /** Where the word is cut. */
  seam?: keyof typeof SEAMS;
  /** Or else the hash of what is left, and its length in code points. */
  hash?: string;
  length?: number;
  rest?: string;
}

/** The types of `affixes` have their roles, as in tags. A text is known by its hash alone. */
export interface Ruler {
  /** A match adds `weight` to its tags at each token. `names` have at most `longest` tokens. */
  matchers: { type: string; weight: number; patterns?: Pattern[]; names?: string[]; longest?: number }[];
  /** For each label, the types that its rows have, and what any other loses at each token. */
  usual: { label: string; types: string[]; penalty: number }[];
  /** The types whose every mention in the rows matches a pattern, and what they lose at each token outside a match. */
  shaped: [type: string, penalty: number][];
  affixes: Affix[];
  /** Words that the rows have whole in a mention, although they seem to have an affix. */
  uncut: string[];
}

type Matcher = Ruler['matchers'][number];

export const hashOfWords = (words: readonly string[]) => shortHash(words.join(' ').toLowerCase());

const nameSets = new WeakMap<string[], Set<string>>();

function namesAmong(words: readonly string[], names: string[], longest: number): Range[] {
  const listed = nameSets.get(names) ?? nameSets.set(names, new Set(names)).get(names)!;
  const matches: Range[] = [];
  for (let start = 0; start < words.length;) {
    let end = Math.min(words.length, start + longest);
    while (end > start && !listed.has(hashOfWords(words.slice(start, end)))) end--;
    if (end > start) matches.push({ start, end });
    start = Math.max(end, start + 1);
  }
  return matches;
}

/** As runs of tokens. */
export const matchesIn = ({ patterns, names, longest }: Partial<Matcher>, text: string, tokens: readonly Range[]) =>
  patterns ? matchesOf(patterns, text, tokens) : namesAmong(wordsOf(text, tokens), names!, longest!);

/** One text's emissions with the ruler's evidence. `label` is the text's likeliest. */
export function withEvidence(
  { matchers, usual, shaped }: Ruler,
  tags: readonly string[],
  { text, tokens, label }: { text: string; tokens: readonly Range[]; label?: string },
  emissions: readonly Float32Array[],
): Float32Array[] {
  const types = tags.map((tag) => typeAndRole(tag.slice(2)).type);
  const known = usual.find((each) => each.label === label);
  const penalties = types.map((type) => (known && type && !known.types.includes(type) ? known.penalty : 0));
  const unmatched = new Map(shaped);
  // Two matches of one type count as the stronger.
  const gains = emissions.map(() => Float32Array.from(types, (type) => -(unmatched.get(type) ?? 0)));
  const losses = emissions.map(() => new Float32Array(tags.length));
  for (const { type, weight, ...matcher } of matchers) {
    const raise = (scores: Float32Array | undefined, prefix: string) =>
      scores?.forEach((score, k) => {
        if (types[k] === type && tags[k].startsWith(prefix)) scores[k] = Math.max(score, weight);
      });
    for (const { start, end } of matchesIn(matcher, text, tokens)) {
      for (let word = start; word < end; word++) raise(gains[word], word === start ? 'B-' : 'I-');
      raise(losses[end], 'I-');
    }
  }
  return emissions.map((own, word) => {
    const scores = own.map((score, k) => score + gains[word][k] - losses[word][k]);
    // Doubt about a token's likeliest type is no evidence for another type. The last tag is the sentence's edge.
    const doubt = penalties[argmax(scores.subarray(0, -1))];
    return scores.map((score, k) => score - (types[k] ? Math.max(penalties[k], doubt) : 0));
  });
}

/** Each matches a word up to its seam: `5` of `5kg`, `x` of `x5`, and `Ann` of `Ann's`. */
export const SEAMS = {
  afterNumber: /^[0-9][0-9.,]*(?=[^0-9.,])/u,
  beforeNumber: /^[^0-9]+(?=[0-9])/u,
  apostrophe: /^.{2,}(?=['’])/u,
};

/** Where the affix cuts a word, if it does. */
export function cutOf({ side, seam, hash, length = 0 }: Affix, word: string): number | undefined {
  if (seam) return SEAMS[seam].exec(word)?.[0].length;
  const letters = [...word];
  if (letters.length <= length) return undefined;
  const affix = (side === 'end' ? letters.slice(-length) : letters.slice(0, length)).join('');
  if (hashOfWords([affix]) !== hash) return undefined;
  return side === 'end' ? word.length - affix.length : affix.length;
}

/** A mention whose first and last words are `edges`, without their affixes, and beside any mention that those are. */
export function withoutAffixes({ affixes, uncut }: Ruler, text: string, span: Span, edges: Record<keyof Range, Range>) {
  const parts = [{ ...span }];
  const [own] = parts;
  for (const side of ['end', 'start'] as const) {
    const start = edges[side].start;
    const word = text.slice(start, Math.min(own.end, edges[side].end));
    const affix = affixes.find((each) => each.type === span.type && each.side === side && cutOf(each, word));
    if (!affix || uncut.includes(hashOfWords([word]))) continue;
    own[side] = start + cutOf(affix, word)!;
    const left = side === 'end' ? { start: own.end, end: span.end } : { start, end: own.start };
    if (affix.rest) parts.push({ ...left, type: affix.rest });
  }
  return parts.sort((a, b) => a.start - b.start);
}
