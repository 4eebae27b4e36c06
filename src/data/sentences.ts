// A row with entities as training gets it.
import { formatCount, quoted } from '../base/messages.js';
import type { Example, Span, Tagged } from './example.js';
import { LIMITS } from './limits.js';
import { ProblemList } from './problems.js';
import type { Row } from './row.js';

const SENTENCE_END = /[\r\n]+|(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])/gu;

/** Of spans that overlap, the one that starts first; of those that start together, the longest. */
function outerSpans(row: Row, problems: ProblemList): Span[] {
  const kept: Span[] = [];
  for (const span of row.spans ?? []) {
    const { start, end } = span;
    const last = kept.at(-1);
    if (!last || last.end <= start) kept.push(span);
    else {
      const inner = quoted(row.text.slice(start, end));
      const outer = quoted(row.text.slice(last.start, last.end));
      problems.add(
        'warning',
        'nested-span',
        row,
        () => `the span ${inner} overlaps ${outer}; training uses only the latter`,
      );
    }
  }
  return kept;
}

/** A document's sentences. None ends inside a mention. */
function sentencesOf(document: Example & { spans: Span[] }): Example[] {
  const { text, spans } = document;
  const sentences: Example[] = [];
  let start = 0;
  let first = 0;
  let next = 0;
  for (const end of [
    ...Array.from(text.matchAll(SENTENCE_END), (match) => match.index + match[0].length),
    text.length,
  ]) {
    while (next < spans.length && spans[next].end <= end) next++;
    if (spans[next]?.start < end) continue;
    if (!text.slice(start, end).trim()) start = end;
    if (start === end) continue;
    const shift = end - text.slice(start, end).trimStart().length;
    sentences.push({
      ...document,
      id: `${document.id}.${sentences.length + 1}`,
      document: document.id,
      text: text.slice(start, end).trim(),
      spans: spans.slice(first, next).map((span) => ({ ...span, start: span.start - shift, end: span.end - shift })),
    });
    start = end;
    first = next;
  }
  return sentences;
}

/** The example with the row's spans and tokens, unless its spans cannot be trusted. */
export function taggedRow(row: Row, example: Example, problems: ProblemList): Tagged | undefined {
  const { cut } = row;
  if (cut !== undefined) {
    problems.add(
      'warning',
      'cut-word',
      row,
      () =>
        `the span ${quoted(cut)} cuts a word, so training leaves out the row's entities; give the span its "text" if it is right`,
    );
    return undefined;
  }
  const tagged = { ...example, spans: outerSpans(row, problems) };
  if (row.tokens) tagged.tokens = row.tokens.filter(({ start, end }) => start < end);
  if (row.document) tagged.document = row.document;
  return tagged;
}

/** The same, or the sentences of a long one. */
export function taggedSentences(row: Row, example: Example, problems: ProblemList): Example[] {
  const tagged = taggedRow(row, example, problems);
  if (!tagged) return [];
  if (row.tokens || row.text.length <= LIMITS.longTextCharacters) return [tagged];
  const length = formatCount(LIMITS.longTextCharacters);
  problems.add(
    'note',
    'document',
    row,
    () => `a text of over ${length} characters is split into sentences for training`,
  );
  return sentencesOf(tagged);
}
