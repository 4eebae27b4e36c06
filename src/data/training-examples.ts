import { USER, type Example, type Span, type Task } from './example.js';
import type { Row } from './formats/format.js';
import { LIMITS, formatCount } from './limits.js';
import { quoted } from './printable.js';
import type { Findings } from './problems.js';
import { contentKey, type AddedRow } from './provenance.js';

const SENTENCE_END = /[\r\n]+|(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])/gu;

export const idOf = (row: Row): string => row.id ?? String(row.line);

/** Padding is no part of a label, and neither is the way in which an accent is encoded. */
export const labelOf = (written: string): string => written.trim().normalize('NFC');

export function labelsOf({ labels = [] }: Row): string[] {
  return labels.length === 1 ? [labelOf(labels[0])] : [...new Set(labels.map(labelOf))];
}

/** Of spans that overlap, the one that starts first; of those that start together, the longest. */
function outerSpans(row: Row, findings: Findings): Span[] {
  const kept: Span[] = [];
  for (const { start, end, type } of row.spans ?? []) {
    const last = kept.at(-1);
    if (!last || last.end <= start) kept.push({ start, end, type });
    else {
      const [inner, outer] = [row.text.slice(start, end), row.text.slice(last.start, last.end)].map(quoted);
      findings.add(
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

function whyUnusable(row: Row, task: Task): [kind: string, reason: string] | undefined {
  if (row.rejected) return ['rejected', 'a row was rejected, skipped or never annotated'];
  if (!row.text.trim()) return ['empty-text', 'a text is empty'];
  if (task === 'ner') return row.broken ? ['broken-span', row.broken] : undefined;
  const labels = labelsOf(row).length;
  if (labels === 0) return ['no-label', 'a row has no label'];
  return labels > 1 ? ['multi-label', 'a row has several labels'] : undefined;
}

/** The rows that training can use, with the row that each came from. Whatever is left out goes into the findings. */
export function trainingExamples(
  rows: readonly Row[],
  task: Task,
  added: ReadonlyMap<string, AddedRow>,
  findings: Findings,
): { examples: Example[]; rowOf: Row[] } {
  const examples: Example[] = [];
  const rowOf: Row[] = [];
  for (const row of rows) {
    const unusable = whyUnusable(row, task);
    if (unusable) {
      findings.add('warning', unusable[0], row, () => `${unusable[1]}; training leaves the row out`);
      continue;
    }
    const example: Example =
      task === 'ner'
        ? { id: idOf(row), text: row.text, origin: USER, spans: outerSpans(row, findings) }
        : { id: idOf(row), text: row.text.trim(), origin: USER, label: labelsOf(row)[0] };
    if (task === 'ner' && row.tokens) example.tokens = row.tokens.filter(({ start, end }) => start < end);
    if (task === 'ner' && row.document) example.document = row.document;
    if (task !== 'ner' && row.broken) findings.add('warning', 'broken-span', row, () => `${row.broken}`);

    const earlier = added.size > 0 ? added.get(contentKey(row.text)) : undefined;
    if (earlier) {
      example.origin = earlier.origin;
      if (earlier.source !== undefined) example.source = earlier.source;
      if (earlier.score !== undefined) example.score = earlier.score;
      findings.add('note', 'added-row', row, () => 'Tenfold added this row earlier, so it is never scored');
    }

    const isDocument = task === 'ner' && !row.tokens && row.text.length > LIMITS.longTextCharacters;
    if (isDocument) {
      const length = formatCount(LIMITS.longTextCharacters);
      findings.add(
        'note',
        'document',
        row,
        () => `a text of over ${length} characters is split into sentences for training`,
      );
    }
    for (const part of isDocument ? sentencesOf({ ...example, spans: example.spans ?? [] }) : [example]) {
      examples.push(part);
      rowOf.push(row);
    }
  }
  return { examples, rowOf };
}
