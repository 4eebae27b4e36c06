import type { Range } from '../example.js';
import type { Content } from './format.js';
import { SpanReader, detailsOf, offsetsIn, type SpansRead, type WrittenSpan } from './offsets.js';
import { asList, isObject, type Fields } from './printed.js';

const KEYS = {
  start: ['start', 'start_offset', 'startOffset', 'start_char', 'begin'],
  end: ['end', 'end_offset', 'endOffset', 'end_char'],
  type: ['label', 'type', 'entity', 'labels', 'tag', 'entity_type', 'entity_group'],
};

const keyIn = (span: Fields, part: keyof typeof KEYS): string => KEYS[part].find((key) => key in span) ?? KEYS[part][0];

/** spaCy's training data wraps the list, as `{"entities": […]}`. */
const unwrapped = (value: unknown): unknown[] => asList(isObject(value) ? value.entities : value);

export function holdsSpans(value: unknown): boolean {
  const [first] = unwrapped(value);
  if (isObject(first)) return keyIn(first, 'start') in first && keyIn(first, 'type') in first;
  return asList(first).length >= 3 && typeof asList(first)[0] === 'number';
}

/** Prodigy's tokens, if they all lie in the text, in order, and no span cuts one. */
export function readTokens(text: string, value: unknown, spans: readonly Range[]): Range[] | undefined {
  const written = asList(value)
    .filter(isObject)
    .filter((token) => typeof token.text !== 'string' || token.text.trim())
    .map(({ start, end, text: quote }) => ({ start, end, quote, type: 'token' }));
  const { spans: tokens, broken } = new SpanReader('code points').read(text, written);
  const starts = new Set(tokens.map(({ start }) => start));
  const ends = new Set(tokens.map(({ end }) => end));
  const fits = !broken && tokens.length > 0 && spans.every(({ start, end }) => starts.has(start) && ends.has(end));
  return fits ? tokens.map(({ start, end }) => ({ start, end })) : undefined;
}

/** Reads the spans of one field, as `[start, end, type]` or as objects, and writes more like its first one. */
export class SpanField {
  private readonly reader = new SpanReader('code points');
  private wrapped = false;

  constructor(
    readonly key: string,
    private model?: unknown,
  ) {}

  read(text: string, value: unknown): SpansRead {
    this.wrapped ||= isObject(value);
    const written = unwrapped(value).flatMap((span): WrittenSpan[] => {
      this.model ??= span;
      if (!isObject(span)) return [{ start: asList(span)[0], end: asList(span)[1], type: asList(span)[2] }];
      if (span.answer === 'reject') return [];
      const start = span[keyIn(span, 'start')];
      const end = span[keyIn(span, 'end')];
      return [span[keyIn(span, 'type')]]
        .flat()
        .map((type: unknown) => ({ start, end, type, quote: span.text, details: span }));
    });
    return this.reader.read(text, written);
  }

  write({ text, spans = [] }: Content, tokens: readonly Range[]): string {
    const offset = offsetsIn(this.reader.unit, text);
    const model = this.model;
    const written = spans.map(({ start, end, type, ...details }) => {
      if (!isObject(model)) return [offset(start), offset(end), type];
      const typeKey = keyIn(model, 'type');
      return {
        [keyIn(model, 'start')]: offset(start),
        [keyIn(model, 'end')]: offset(end),
        [typeKey]: Array.isArray(model[typeKey]) ? [type] : typeof model[typeKey] === 'number' ? Number(type) : type,
        ...('text' in model && { text: text.slice(start, end) }),
        ...('value' in model && { value: text.slice(start, end) }),
        ...('token_start' in model && {
          token_start: tokens.findIndex((token) => token.end > start),
          token_end: tokens.findLastIndex((token) => token.start < end),
        }),
        ...detailsOf(details),
      };
    });
    return JSON.stringify(this.wrapped ? { entities: written } : written);
  }
}

export function writeTokens(text: string, tokens: readonly Range[]): string {
  const offset = offsetsIn('code points', text);
  return JSON.stringify(
    tokens.map(({ start, end }, id) => ({
      text: text.slice(start, end),
      start: offset(start),
      end: offset(end),
      id,
      ws: /\s/.test(text[end] ?? ''),
    })),
  );
}
