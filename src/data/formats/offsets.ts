import type { Span } from '../example.js';
import { quoted } from '../printable.js';
import { scalarText, type Fields } from './printed.js';

/** Python tools count code points; JavaScript ones, and Tenfold, count UTF-16 units. They differ after an emoji. */
export type OffsetUnit = 'code points' | 'UTF-16 units';

export interface WrittenSpan {
  start: unknown;
  end: unknown;
  type: unknown;
  /** The mention's text, where the file repeats it. */
  quote?: unknown;
  /** Where `value`, `role` and `group` may be. */
  details?: Fields;
}

/** The `value`, `role` and `group` among the fields. A value that repeats the mention says nothing. */
export function detailsOf(fields: Fields, mention?: string): Pick<Span, 'value' | 'role' | 'group'> {
  const entries = ['value', 'role', 'group'].map((key): [string, string] => [key, scalarText(fields[key])]);
  return Object.fromEntries(entries.filter(([key, text]) => text && !(key === 'value' && text.trim() === mention)));
}

/** The UTF-16 offset of each code point and of the end, or undefined if the two units agree on this text. */
function codePointStarts(text: string): number[] | undefined {
  if (!/[\u{10000}-\u{10ffff}]/u.test(text)) return undefined;
  return [...Array.from(text.matchAll(/./gsu), ({ index }) => index), text.length];
}

/** Converts a text's UTF-16 offsets to the unit. */
export function offsetsIn(unit: OffsetUnit, text: string): (offset: number) => number {
  const starts = unit === 'code points' ? codePointStarts(text) : undefined;
  const positions = new Map(starts?.map((offset, i) => [offset, i]));
  return (offset) => positions.get(offset) ?? offset;
}

export interface SpansRead {
  spans: Span[];
  /** What is wrong with the first span that could not be read, and its position among those written. */
  broken?: string;
  firstBroken: number;
}

const squeezed = (text: string): string => text.replace(/\\n|\s/g, '');

/** Reads a file's spans. Where a span repeats its text, that settles the unit, whatever the format's usual one is. */
export class SpanReader {
  constructor(public unit: OffsetUnit) {}

  read(text: string, written: readonly WrittenSpan[]): SpansRead {
    const starts = written.length > 0 ? codePointStarts(text) : undefined;
    const locate = ({ start, end, type, quote, details }: WrittenSpan, unit: OffsetUnit): Span | string => {
      if (typeof start !== 'number' || typeof end !== 'number' || !Number.isInteger(start + end)) {
        return 'a span needs whole numbers for its start and end';
      }
      const name = `the span from ${start} to ${end}`;
      if ((typeof type !== 'string' && typeof type !== 'number') || !String(type).trim()) return `${name} has no type`;
      const [from, to] = starts && unit === 'code points' ? [starts[start], starts[end]] : [start, end];
      if (!(Number.isInteger(from) && from >= 0 && to <= text.length)) return `${name} lies outside the text`;
      const mention = text.slice(from, to);
      if (from >= to || !mention.trim()) return `${name} is empty`;
      if (/\p{Cs}/u.test(mention)) return `${name} cuts a character in two`;
      if (typeof quote === 'string' && squeezed(quote) !== squeezed(mention)) {
        return `${name} covers ${quoted(mention)}, not ${quoted(quote)}`;
      }
      return {
        start: to - mention.trimStart().length,
        end: from + mention.trimEnd().length,
        type: String(type).trim(),
        ...(details && detailsOf(details, mention.trim())),
      };
    };

    const spans: Span[] = [];
    let broken: string | undefined;
    let firstBroken = -1;
    for (const [i, span] of written.entries()) {
      let found = locate(span, this.unit);
      if (typeof found === 'string' && starts && typeof span.quote === 'string') {
        const other = this.unit === 'code points' ? 'UTF-16 units' : 'code points';
        const retried = locate(span, other);
        if (typeof retried !== 'string') [found, this.unit] = [retried, other];
      }
      if (typeof found !== 'string') spans.push(found);
      else if (!broken) [broken, firstBroken] = [found, i];
    }
    return { spans: spans.sort((a, b) => a.start - b.start || b.end - a.end), broken, firstBroken };
  }
}
