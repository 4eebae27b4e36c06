// The ways in which files count offsets, and spans read and written in each.
import type { Range, Span } from '../../data/example.js';
import { quoted } from '../../base/messages.js';
import { tokensOf } from '../../data/tokens.js';
import { scalarText, type Fields } from './printed.js';

export interface Convention {
  /** Python counts code points and JavaScript UTF-16 units. `tokens` are the row's own, or else words and marks. */
  unit: 'code points' | 'UTF-16 units' | 'UTF-8 bytes' | 'tokens' | 'words between spaces';
  /** What any line break counts as, if the text's line ends were changed after counting. */
  lineBreak?: 1 | 2;
  /** The end is the last position of the span, not the one after it. */
  inclusive?: boolean;
  /** The number of the first position. */
  first?: 1;
}

export const CODE_POINTS: Convention = { unit: 'code points' };

export const countsTokens = ({ unit }: Convention): boolean => unit === 'tokens' || unit === 'words between spaces';

export function describeConvention({ unit, lineBreak, inclusive, first }: Convention): string {
  const breaks = lineBreak ? `, with ${['CRLF as one', 'each line break as two'][lineBreak - 1]}` : '';
  return `${unit}${first ? ' from 1' : ''}${breaks}${inclusive ? ', and include their ends' : ''}`;
}

export interface WrittenSpan {
  start: unknown;
  end: unknown;
  type: unknown;
  /** The mention's text, where the file repeats it. */
  quote?: unknown;
  /** Where `value`, `role` and `group` may be. */
  details?: Fields;
}

export interface Counted {
  text: string;
  tokens?: Range[];
}

/** The `value`, `role` and `group` among the fields. A value that repeats the mention says nothing. */
export function detailsOf(fields: Fields, mention?: string): Pick<Span, 'value' | 'role' | 'group'> {
  const entries = ['value', 'role', 'group'].map((key): [string, string] => [key, scalarText(fields[key])]);
  return Object.fromEntries(entries.filter(([key, text]) => text && !(key === 'value' && text.trim() === mention)));
}

/** For each position, where in the text a span starts or ends that starts or ends there. Undefined if just there. */
function rulerOf({ text, tokens }: Counted, { unit, lineBreak }: Convention) {
  if (countsTokens({ unit })) {
    const words = Array.from(text.matchAll(/\S+/g), ({ 0: word, index }) => ({
      start: index,
      end: index + word.length,
    }));
    const ranges = unit === 'tokens' ? tokensOf({ text, tokens }) : words;
    return { starts: ranges.map(({ start }) => start), ends: [0, ...ranges.map(({ end }) => end)] };
  }
  const differs =
    unit === 'UTF-8 bytes' ? /\P{ASCII}/u.test(text) : unit === 'code points' && /[\ud800-\udbff]/.test(text);
  if (!differs && !(lineBreak && text.includes('\n'))) return undefined;
  const starts: number[] = [];
  for (const { 0: piece, index } of text.matchAll(lineBreak ? /\r\n|./gsu : /./gsu)) {
    const size = unit === 'UTF-8 bytes' ? Buffer.byteLength(piece) : unit === 'code points' ? 1 : piece.length;
    starts.push(index);
    for (let i = 1; i < (lineBreak && piece.endsWith('\n') ? lineBreak : size); i++) starts.push(NaN);
  }
  starts.push(text.length);
  return { starts, ends: starts };
}

/** A range's start and end as the convention counts them. A range that cuts a token has none. */
export function offsetsIn(convention: Convention, row: Counted): (range: Range) => Range | undefined {
  const ruler = rulerOf(row, convention);
  const [starts, ends] = [ruler?.starts, ruler?.ends].map((all) => all && new Map(all.map((offset, i) => [offset, i])));
  const { first = 0, inclusive = false } = convention;
  return (range) => {
    const start = starts ? starts.get(range.start) : range.start;
    const end = ends ? ends.get(range.end) : range.end;
    if (start === undefined || end === undefined) return undefined;
    return { start: start + first, end: end + first - Number(inclusive) };
  };
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}\p{sc=Hang}\p{Lm}`;
const LETTER = String.raw`[^\P{L}${UNSPACED}]`;
/** Korean counts as one here, since its particles follow a name without a space. */
export const UNSPACED_SCRIPT = new RegExp(`[${UNSPACED}]`, 'u');
const IN_WORD = new RegExp(String.raw`(?<=${LETTER}\p{M}{0,3})(?=${LETTER}|\p{M})|(?<=\p{Nd})(?=\p{Nd})`, 'uy');
/** Arabic and Hebrew join small words to the front of a name. */
const TAKES_PREFIX = /^[\p{sc=Arab}\p{sc=Hebr}]/u;

function inWord(text: string, offset: number): boolean {
  IN_WORD.lastIndex = offset;
  return IN_WORD.test(text);
}

export function cutsWord(text: string, { start, end }: Range): boolean {
  return inWord(text, end) || (inWord(text, start) && !TAKES_PREFIX.test(text[start]));
}

export interface Located {
  span: Span;
  /** It starts or ends in mid-word, and no quote vouches for that. */
  cut: boolean;
  /** How many of its two edges are white space (twice) or a mark, unless a quote vouches for it. */
  roughness: number;
  isQuoted: boolean;
}

const squeezed = (text: string): string => text.replace(/\\n|\s/g, '');
const roughnessOf = (edge: string): number => (/\s/.test(edge) ? 2 : Number(!/[\p{L}\p{N}\p{M}]/u.test(edge)));

/** Each span's place in the text, or what is wrong with it. */
export function locate(row: Counted, written: readonly WrittenSpan[], convention: Convention): (Located | string)[] {
  const { text } = row;
  const { first = 0, inclusive = false } = convention;
  const ruler = written.length > 0 ? rulerOf(row, convention) : undefined;
  return written.map(({ start, end, type, quote, details }) => {
    if (typeof start !== 'number' || typeof end !== 'number' || !Number.isInteger(start) || !Number.isInteger(end))
      return 'a span needs whole numbers for its start and end';
    const name = `the span from ${start} to ${end}`;
    if (!scalarText(type).trim()) return `${name} has no type`;
    const after = end - first + Number(inclusive);
    const from = ruler ? ruler.starts[start - first] : start - first;
    const to = ruler ? ruler.ends[after] : after;
    if (!(from >= 0 && to <= text.length)) return `${name} lies outside the text`;
    const whole = text.slice(from, to);
    const mention = whole.trim();
    if (from >= to || !mention) return `${name} is empty`;
    if (/\p{Cs}/u.test(mention)) return `${name} cuts a character in two`;
    const isQuoted = typeof quote === 'string';
    if (isQuoted && squeezed(quote) !== squeezed(mention))
      return `${name} covers ${quoted(whole)}, not ${quoted(quote)}`;
    const span: Span = {
      start: to - whole.trimStart().length,
      end: from + whole.trimEnd().length,
      type: scalarText(type).trim(),
      ...(details && detailsOf(details, mention)),
    };
    const isSure = isQuoted || details?.value === mention;
    const roughness = isSure ? 0 : roughnessOf(text[from]) + roughnessOf(text[to - 1]);
    return { span, cut: !isSure && cutsWord(text, span), roughness, isQuoted };
  });
}

export const inOrder = (spans: Span[]): Span[] => spans.sort((a, b) => a.start - b.start || b.end - a.end);
