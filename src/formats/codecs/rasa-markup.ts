import { groupBy } from '../../base/collections.js';
import { quoted } from '../../base/messages.js';
import type { Span } from '../../data/example.js';
import type { Content, Row } from '../../data/row.js';
import { refuseOverlap, refuseSeveralLabels } from './format.js';
import { detailsOf } from './offsets.js';
import { isObject, tryParse } from './printed.js';

/** `[text](type)`, `[text](type:value)`, `[text]{…}` or `[text][{…}, …]`. The bounds keep matching linear. */
const MARKUP =
  /\[([^[\]]{1,2000})\](?:\(([^:()]{1,200})(?::([^)]{1,500}))?\)|(\{[^}]{1,1000}\}|\[\s*\{[^\]]{1,2000}\]))/g;

export function parseMarkup(example: string): Pick<Row, 'text' | 'broken'> & { spans: Span[] } {
  const spans: Span[] = [];
  let broken: string | undefined;
  let removed = 0;
  const text = example.replace(
    MARKUP,
    (markup, words: string, type?: string, value?: string, json?: string, at = 0) => {
      const offset = (at as number) - removed;
      const range = { start: offset + words.length - words.trimStart().length, end: offset + words.trimEnd().length };
      removed += markup.length - words.length;
      for (const annotation of json ? [tryParse(json)].flat() : [{ entity: type, ...(value && { value }) }]) {
        const { entity, ...details } = isObject(annotation) ? annotation : { entity: undefined };
        if (typeof entity !== 'string' || !entity || !words.trim())
          broken ??= `${quoted(markup)} is not valid entity markup`;
        else spans.push({ ...range, type: entity, ...detailsOf(details, words.trim()) });
      }
      return words;
    },
  );
  return { text, spans, broken };
}

/** `colon` writes a synonym as `(type:value)`, which is all that Rasa before 1.10 reads. */
export function writeMarkup({ text, spans = [] }: Content, colon = false): string {
  let written = '';
  let position = 0;
  for (const { start, end, type, ...details } of spans) {
    const fields = Object.entries({ entity: type, ...detailsOf(details) });
    const { value } = details;
    let annotation = `{${fields.map((field) => field.map((part) => JSON.stringify(part)).join(': ')).join(', ')}}`;
    if (fields.length === 1 && !/[:()]/.test(type)) annotation = `(${type})`;
    else if (colon && fields.length === 2 && value && !/[:()]/.test(type + value)) annotation = `(${type}:${value})`;
    written += `${text.slice(position, start)}[${text.slice(start, end)}]${annotation}`;
    position = end;
  }
  return (written + text.slice(position)).trim();
}

/** To Rasa, a mention starts at the first `[` since the last `]`, and any `[…][…]` is markup. It has no escape. */
function hasOpenBracket(row: Content): boolean {
  const parts = writeMarkup(row).split(']');
  const opensTwice = (part: string, i: number) =>
    part.indexOf('[') < part.lastIndexOf('[') && /^[({[]/.test(parts[i + 1] ?? '');
  return parts.some(opensTwice) || (row.text.includes('[') && /\][({[]/.test(row.text));
}

export function refuseInRasa(row: Content): string | undefined {
  const reason = refuseSeveralLabels(row) ?? refuseOverlap(row);
  if (reason) return reason;
  const back = parseMarkup(writeMarkup(row));
  const same = back.text === row.text.trim() && back.spans.length === (row.spans?.length ?? 0);
  return same && !hasOpenBracket(row) ? undefined : 'Rasa would misread the brackets in the text';
}

export const BLOCK_KINDS = ['synonym', 'regex', 'lookup'] as const;

export function byIntent(rows: readonly Content[]): [intent: string, rows: Content[]][] {
  return [...groupBy(rows, ({ labels = [] }) => labels[0])];
}

/** The end of the line that holds the last visible character before the offset. */
export function endOfLine(text: string, offset: number): number {
  let end = text.slice(0, offset).trimEnd().length;
  while (end < text.length && text[end] !== '\r' && text[end] !== '\n') end++;
  return end;
}
