import type { Mention, Range, Span, Tagged } from '../../data/example.js';
import { tokensLike, tokensOf } from '../../data/tokens.js';

export interface Word {
  text: string;
  /** The characters between the word before and this one. */
  gap: string;
}

export interface Token extends Word {
  /** Where it ends in the source. */
  end: number;
  /** One part of a longer word such as `U.S` or `e-mail`, which is neither moved nor replaced by itself. */
  bound: boolean;
}

/** A mention, or the run of tokens between two mentions. Never empty. */
export interface Segment {
  type?: string;
  role?: string;
  tokens: Token[];
}

export interface Sentence {
  source: Tagged;
  segments: Segment[];
}

const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Thai', 'Lao', 'Khmer', 'Myanmar'].map((name) => `\\p{scx=${name}}`);
/** A letter or digit of a script that puts spaces between words. */
const LETTER = `(?![${UNSPACED.join('')}])[\\p{L}\\p{N}]`;
const STARTS_WORD = new RegExp(`^${LETTER}`, 'u');
const ENDS_WORD = new RegExp(`${LETTER}\\p{M}*$`, 'u');
const ENDS_CLAUSE = /[.,;:!?'’)\]]$/;
const JOINER = /^[!-~’]+$/;

/** Binds words that no space separates, and the marks between them. */
function bindWordParts(tokens: Token[]): void {
  let lastWord = -1;
  tokens.forEach(({ text, gap }, i) => {
    if (gap !== '') lastWord = -1;
    if (lastWord < 0 && tokens[i + 1]?.gap !== '') return;
    if (STARTS_WORD.test(text)) {
      if (lastWord >= 0) for (let j = lastWord; j <= i; j++) tokens[j].bound = true;
      lastWord = i;
    } else if (!JOINER.test(text)) lastWord = -1;
  });
}

export function parseSentence(source: Tagged): Sentence {
  const ranges = tokensOf(source);
  const tokens = ranges.map(({ start, end }, i) => ({
    text: source.text.slice(start, end),
    gap: source.text.slice(i === 0 ? 0 : ranges[i - 1].end, start),
    end,
    bound: false,
  }));
  bindWordParts(tokens);

  const segments: Segment[] = [];
  let from = 0;
  for (const { start, end, type, role } of source.spans) {
    let first = from;
    while (first < ranges.length && ranges[first].end <= start) first++;
    let after = first;
    while (after < ranges.length && ranges[after].start < end) after++;
    if (first > from) segments.push({ type: undefined, tokens: tokens.slice(from, first) });
    if (after > first) segments.push({ type, role, tokens: tokens.slice(first, after) });
    from = after;
  }
  if (from < tokens.length) segments.push({ type: undefined, tokens: tokens.slice(from) });
  return { source, segments };
}

/** Mentions from outside the rows, cut into tokens as the rows are. */
export function listedSegments(mentions: readonly Mention[], rows: readonly Tagged[]): Segment[] {
  return mentions.flatMap(({ text, type }) => {
    const spans = [{ start: 0, end: text.length, type }];
    return parseSentence({ id: '', origin: '', text, spans, tokens: tokensLike(rows, text) }).segments;
  });
}

/** Words that take the place of the tokens from `first` to `last` of one segment, after the gap that `first` had. */
export interface Edit {
  first: Token;
  last: Token;
  words: readonly Word[];
}

export const replacing = (token: Token, words: readonly Word[]): Edit => ({ first: token, last: token, words });

/** A place that held no word needs a space once it holds one: `hot, dry` must not become `hotwet dry`. */
function needsSpace(left: string, right: string, oldLeft: string, oldRight: string): boolean {
  if ((left === oldLeft && right === oldRight) || !STARTS_WORD.test(right)) return false;
  if (!STARTS_WORD.test(oldRight)) return ENDS_WORD.test(left) || ENDS_CLAUSE.test(left);
  return ENDS_WORD.test(left) && !ENDS_WORD.test(oldLeft);
}

/** Applies edits, given in order. Everything between them is copied from the source. */
export function editSentence(
  { source, segments }: Sentence,
  edits: readonly Edit[],
): { text: string; spans: Span[]; tokens: Range[] } {
  const parts: string[] = [];
  const spans: Span[] = [];
  const tokens: Range[] = [];
  let end = 0;
  let copied = 0;
  let next = 0;
  let left = '';
  let oldLeft = '';
  const place = (gap: string, text: string): void => {
    const start = end + gap.length;
    end = start + text.length;
    tokens.push({ start, end });
    left = text;
  };
  for (const segment of segments) {
    const firstToken = tokens.length;
    for (const token of segment.tokens) {
      if (token.end <= copied) continue;
      const edit = next < edits.length && edits[next].first === token ? edits[next++] : undefined;
      const { text } = edit ? edit.words[0] : token;
      const space = token.gap === '' && needsSpace(left, text, oldLeft, token.text) ? ' ' : '';
      place(space || token.gap, text);
      const last = edit?.last ?? token;
      oldLeft = last.text;
      if (!edit && !space) continue;
      parts.push(source.text.slice(copied, token.end - token.text.length), space, text);
      for (let i = 1; edit && i < edit.words.length; i++) {
        const word = edit.words[i];
        parts.push(word.gap, word.text);
        place(word.gap, word.text);
      }
      copied = last.end;
    }
    const { type, role } = segment;
    if (type !== undefined) spans.push({ start: tokens[firstToken].start, end, type, ...(role && { role }) });
  }
  parts.push(source.text.slice(copied));
  return { text: parts.join(''), spans, tokens };
}
