import type { Range, Span, Tagged } from '../../data/example.js';
import { tokensOf } from '../../data/tokens.js';

export interface Token {
  text: string;
  /** The source's characters between the token before and this one. */
  gap: string;
  /** One part of a longer word such as `U.S` or `e-mail`, which is neither moved nor replaced by itself. */
  bound?: boolean;
}

/** A mention, or the run of tokens between two mentions. Never empty. */
export interface Segment {
  type?: string;
  tokens: Token[];
}

export interface Sentence {
  source: Tagged;
  segments: Segment[];
  /** The source's characters after its last token. */
  tail: string;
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
  const { text, spans } = source;
  const segments: Segment[] = [];
  let position = 0;
  let next = 0;
  let open: Span | undefined;
  const tokens = tokensOf(source).map(({ start, end }) => {
    while (next < spans.length && spans[next].end <= start) next++;
    const span = next < spans.length && spans[next].start < end ? spans[next] : undefined;
    if (segments.length === 0 || span !== open) segments.push({ type: span?.type, tokens: [] });
    const token = { text: text.slice(start, end), gap: text.slice(position, start), bound: false };
    segments[segments.length - 1].tokens.push(token);
    open = span;
    position = end;
    return token;
  });
  bindWordParts(tokens);
  return { source, segments, tail: text.slice(position) };
}

/** The tokens that take the place of one or more of the source's tokens, from `first` to `last`. */
export interface Slot {
  first: Token;
  last: Token;
  tokens: readonly Token[];
}

/** A place that held no word needs a space once it holds one: `hot, dry` must not become `hotwet dry`. */
function needsSpace(left: Slot, right: Slot): boolean {
  if (!STARTS_WORD.test(right.tokens[0].text)) return false;
  const before = left.tokens[left.tokens.length - 1].text;
  if (!STARTS_WORD.test(right.first.text)) return ENDS_WORD.test(before) || ENDS_CLAUSE.test(before);
  return ENDS_WORD.test(before) && !ENDS_WORD.test(left.last.text);
}

/** Writes a sentence with new slots for each segment. A slot keeps the gap that stood before it in the source. */
export function renderSentence(
  { segments, tail }: Sentence,
  slots: readonly Slot[][],
): { text: string; spans: Span[]; tokens: Range[] } {
  const parts: string[] = [];
  const spans: Span[] = [];
  const tokens: Range[] = [];
  let end = 0;
  let previous: Slot | undefined;
  segments.forEach(({ type }, i) => {
    const firstToken = tokens.length;
    for (const slot of slots[i]) {
      const gapBefore = slot.first.gap || (previous && needsSpace(previous, slot) ? ' ' : '');
      for (let k = 0; k < slot.tokens.length; k++) {
        const { text, gap } = slot.tokens[k];
        const space = k === 0 ? gapBefore : gap;
        const start = end + space.length;
        end = start + text.length;
        parts.push(space, text);
        tokens.push({ start, end });
      }
      previous = slot;
    }
    if (type !== undefined) spans.push({ start: tokens[firstToken].start, end, type });
  });
  return { text: parts.join('') + tail, spans, tokens };
}

/** Puts tokens in the place of one token; by default, itself. */
export function slotOf(token: Token, tokens: readonly Token[] = [token]): Slot {
  return { first: token, last: token, tokens };
}
