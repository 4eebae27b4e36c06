import type { Range } from '../../data/example.js';
import type { Content } from '../../data/row.js';
import { CODE_POINTS, cutsWord, detailsOf, locate, offsetsIn, type Convention, type WrittenSpan } from './offsets.js';
import { asList, isObject, type Fields } from './printed.js';

/** The keys of a span's bounds, and how the tools that use them count. */
const BOUNDS: { start: string; end: string; usual?: Convention }[] = [
  { start: 'start', end: 'end' },
  { start: 'start_offset', end: 'end_offset' },
  { start: 'startOffset', end: 'endOffset' },
  { start: 'start_char', end: 'end_char' },
  { start: 'start_idx', end: 'end_idx' },
  { start: 'start_index', end: 'end_index' },
  { start: 'startIndex', end: 'endIndex' },
  { start: 'begin', end: 'end' },
  { start: 'BeginOffset', end: 'EndOffset' },
  // LUIS, and Azure's later language service
  { start: 'startPos', end: 'endPos', usual: { unit: 'UTF-16 units', inclusive: true } },
  { start: 'startCharIndex', end: 'endCharIndex', usual: { unit: 'UTF-16 units', inclusive: true } },
  { start: 'offset', end: 'length', usual: { unit: 'UTF-16 units' } },
  { start: 'token_start', end: 'token_end', usual: { unit: 'tokens', inclusive: true } },
];
const TYPE_KEYS = 'label type entity labels tag entity_type entity_group entityName category Type'.split(' ');
const QUOTE_KEYS = ['text', 'body'];

/** The keys under which a span may keep its bounds: as a pair, as an object, or as a list of either. */
const NESTED_KEYS = ['span', 'offsets', 'offset', 'location', 'position', 'range', 'indices', 'points'];
/** DataTurks's `points` include their end. */
const OF_POINTS: Convention = { unit: 'UTF-16 units', inclusive: true };

const nestedKeyOf = (span: Fields) =>
  boundsOf(span) ? undefined : NESTED_KEYS.find((key) => span[key] && typeof span[key] === 'object');

const isListed = (bounds: unknown) => typeof asList(bounds)[0] === 'object';

/** A span with its bounds at the top, once for each place that it has. */
function unnested(span: unknown): unknown[] {
  if (Array.isArray(span)) return [span.length === 2 ? span.flat() : span];
  const key = isObject(span) && nestedKeyOf(span);
  if (!key) return [span];
  const { [key]: bounds, ...rest } = span;
  return (isListed(bounds) ? asList(bounds) : [bounds]).map((each) => ({
    ...rest,
    ...(isObject(each) ? each : { start: asList(each)[0], end: asList(each)[1] }),
  }));
}

/** The inverse, in the manner of `model`. */
function nestedLike(model: unknown, span: unknown[] | Fields): unknown {
  if (Array.isArray(span)) {
    const at = asList(model).findIndex(Array.isArray);
    return at < 0 || at > 1 ? span : span.toSpliced(at, 2, span.slice(at, at + 2));
  }
  const key = isObject(model) && nestedKeyOf(model);
  if (!key) return span;
  const inner = isListed(model[key]) ? asList(model[key])[0] : model[key];
  const names = isObject(inner) ? Object.keys(inner) : ['start', 'end'];
  const part = (isInner: boolean) => Object.entries(span).filter(([name]) => names.includes(name) === isInner);
  const bounds = isObject(inner) ? Object.fromEntries(part(true)) : [span.start, span.end];
  return { [key]: isListed(model[key]) ? [bounds] : bounds, ...Object.fromEntries(part(false)) };
}

const boundsOf = (span: Fields) => BOUNDS.find(({ start, end }) => start in span && end in span);
const typeKeyOf = (span: Fields) => TYPE_KEYS.find((key) => key in span);

/** In `[start, end, type]` and `[type, start, end]`, the positions of the start and the type. */
const orderOf = (span: unknown) =>
  typeof asList(span)[0] === 'string' ? { start: 1, type: 0 } : { start: 0, type: 2 };

/** spaCy's training data wraps the list, as `{"entities": […]}`. */
const unwrapped = (value: unknown): unknown[] => asList(isObject(value) ? value.entities : value);

export function holdsSpans(value: unknown): boolean {
  const [first] = unnested(unwrapped(value)[0]);
  if (isObject(first)) return boundsOf(first) !== undefined && typeKeyOf(first) !== undefined;
  return asList(first).length >= 3 && typeof asList(first)[orderOf(first).start] === 'number';
}

/** Prodigy's tokens, if they all lie in the text. */
export function readTokens(text: string, value: unknown): Range[] | undefined {
  const written = asList(value)
    .filter(isObject)
    .filter((token) => typeof token.text !== 'string' || token.text.trim())
    .map(({ start, end, text: quote }) => ({ start, end, quote, type: 'token' }));
  const tokens = locate({ text }, written, CODE_POINTS).flatMap((found) =>
    typeof found === 'string' ? [] : { start: found.span.start, end: found.span.end },
  );
  return tokens.length > 0 && tokens.length === written.length ? tokens.sort((a, b) => a.start - b.start) : undefined;
}

/** Reads the spans of one field, as arrays or as objects, and writes more like its first one. */
export class SpanField {
  convention = CODE_POINTS;
  private wrapped = false;

  constructor(
    readonly key: string,
    private model?: unknown,
  ) {}

  /** The convention that the keys of its spans speak for. */
  get usual(): Convention | undefined {
    if (!isObject(this.model)) return undefined;
    return nestedKeyOf(this.model) === 'points' ? OF_POINTS : boundsOf(this.model)?.usual;
  }

  read(value: unknown): WrittenSpan[] {
    this.wrapped ||= isObject(value);
    this.model ??= unwrapped(value)[0];
    return unwrapped(value)
      .flatMap(unnested)
      .flatMap((span): WrittenSpan[] => {
        if (!isObject(span)) {
          const { start, type } = orderOf(span);
          return [{ start: asList(span)[start], end: asList(span)[start + 1], type: asList(span)[type] }];
        }
        if (span.answer === 'reject') return [];
        const keys = boundsOf(span) ?? BOUNDS[0];
        const start = span[keys.start];
        const end = keys.end === 'length' ? Number(start) + Number(span.length) : span[keys.end];
        const quote = QUOTE_KEYS.map((key) => span[key]).find((text) => typeof text === 'string');
        return [span[typeKeyOf(span) ?? '']]
          .flat()
          .map((type: unknown) => ({ start, end, type, quote, details: span }));
      });
  }

  /** Undefined if a span cuts a token, where tokens are counted. */
  write(row: Content, tokens: readonly Range[]): string | undefined {
    const { text, spans = [] } = row;
    const offsets = spans.map(offsetsIn(this.convention, row));
    if (offsets.includes(undefined)) return undefined;
    const [model] = unnested(this.model);
    const written = spans.map(({ type, ...span }, i) => {
      const { start, end } = offsets[i]!;
      if (!isObject(model)) return orderOf(model).type === 0 ? [type, start, end] : [start, end, type];
      const keys = boundsOf(model) ?? BOUNDS[0];
      const typeKey = typeKeyOf(model) ?? TYPE_KEYS[0];
      const repeats = [...QUOTE_KEYS, 'value'].filter((key) => typeof model[key] === 'string');
      if (repeats.length === 0 && cutsWord(text, span)) repeats.push('text');
      return {
        [keys.start]: start,
        [keys.end]: keys.end === 'length' ? end - start : end,
        [typeKey]: Array.isArray(model[typeKey]) ? [type] : typeof model[typeKey] === 'number' ? Number(type) : type,
        ...Object.fromEntries(repeats.map((key) => [key, text.slice(span.start, span.end)])),
        ...('token_start' in model && {
          token_start: tokens.findIndex((token) => token.end > span.start),
          token_end: tokens.findLastIndex((token) => token.start < span.end),
        }),
        ...detailsOf(span),
      };
    });
    const entities = written.map((span) => nestedLike(this.model, span));
    return JSON.stringify(this.wrapped ? { entities } : entities);
  }
}

export function writeTokens(text: string, tokens: readonly Range[]): string {
  const offsets = offsetsIn(CODE_POINTS, { text });
  return JSON.stringify(
    tokens.map((token, id) => ({
      text: text.slice(token.start, token.end),
      ...offsets(token),
      id,
      ws: /\s/.test(text[token.end] ?? ''),
    })),
  );
}
