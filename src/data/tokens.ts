import type { Example, Range, Span } from './example.js';

/** One character of a script written without spaces, a run of letters and digits, or any other single character. */
export const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]\p{M}*|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}]|(?<=\p{N})[.,](?=\p{N})|(?<=\p{L})['’](?=\p{L}))+|\S(?:\p{M}|\p{Emoji_Modifier}|\u200d\S)*/gu;

/** The file's own tokens, or else words and marks, cut wherever a span starts or ends. */
export function tokensOf({ text, tokens, spans = [] }: Pick<Example, 'text' | 'tokens' | 'spans'>): Range[] {
  if (tokens) return tokens;
  const cuts = [0, ...spans.flatMap(({ start, end }) => [start, end]), text.length];
  return cuts.slice(1).flatMap((end, i) =>
    Array.from(text.slice(cuts[i], end).matchAll(TOKEN), (match) => ({
      start: cuts[i] + match.index,
      end: cuts[i] + match.index + match[0].length,
    })),
  );
}

/** What lies between a text's spaces. */
export const spacedTokens = (text: string): Range[] =>
  Array.from(text.matchAll(/\S+/g), ({ index, 0: word }) => ({ start: index, end: index + word.length }));

const isSpaced = ({ tokens = [] }: Example) => tokens.every(({ start }, i) => i === 0 || tokens[i - 1].end < start);

/** The `tokens` of a new text among `rows`, if they have tokens of their own. Chinese rows have no spaces between theirs. */
export function tokensLike(rows: readonly Example[], text: string): Range[] | undefined {
  if (!rows[0]?.tokens) return undefined;
  return rows.slice(0, 20).every(isSpaced) ? spacedTokens(text) : tokensOf({ text });
}

export function wordsOf(text: string, tokens: readonly Range[] = tokensOf({ text })): string[] {
  return tokens.map(({ start, end }) => text.slice(start, end));
}

/** One BIO tag for each token. */
export function bioTags(tokens: readonly Range[], spans: readonly Span[]): string[] {
  let next = 0;
  let begun = -1;
  return tokens.map((token) => {
    while (next < spans.length && spans[next].end <= token.start) next++;
    if (next === spans.length || spans[next].start >= token.end) return 'O';
    const prefix = begun === next ? 'I' : 'B';
    begun = next;
    return `${prefix}-${spans[next].type}`;
  });
}

/** The inverse of `bioTags`. An `I-` tag that continues nothing starts a mention. */
export function spansFromBio(tokens: readonly Range[], tags: readonly string[]): Span[] {
  const spans: Span[] = [];
  tags.forEach((tag, i) => {
    if (tag === 'O') return;
    const type = tag.slice(2);
    const continues = tag[0] === 'I' && i > 0 && tags[i - 1] !== 'O' && tags[i - 1].slice(2) === type;
    if (continues) spans[spans.length - 1].end = tokens[i].end;
    else spans.push({ start: tokens[i].start, end: tokens[i].end, type });
  });
  return spans;
}
