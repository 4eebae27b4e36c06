// Sentences as the generator reads and writes them: `fly to {city: Bonn} on {day: Monday}`.
import { claim } from '../../base/collections.js';
import type { Span, Tagged } from '../../data/example.js';
import { bioTags, tokensLike, tokensOf } from '../../data/tokens.js';
import { trainingParts } from '../../inference/windows.js';
import { typesIn } from '../../inference/tags.js';
import { wordsIn } from '../label-names/names.js';
import type { Lines } from '../writers/fine-tune.js';
import { SENTENCE } from './counts.js';

/** A longer sentence is learnt in parts. */
const MOST_WORDS = 48;
const MENTION = /\{([^{}:]*): ([^{}]*)\}/g;

/** What the generator calls each type of the rows. No two share a name. */
export function typeNames(rows: readonly Tagged[]): Map<string, string> {
  const used = new Set<string>();
  return new Map(
    typesIn(rows).map((type, i) => {
      let name = wordsIn(type).join(' ').slice(0, 40) || 'type';
      while (!claim(used, name)) name += ` ${i + 1}`;
      return [type, name];
    }),
  );
}

const plain = (text: string) => text.replace(/\s+/g, ' ').replaceAll('{', '(').replaceAll('}', ')');

export function taggedLines(row: Tagged, names: Map<string, string>): string[] {
  const tokens = tokensOf(row);
  const lengths = tokens.map(() => 1);
  return trainingParts(lengths, bioTags(tokens, row.spans), MOST_WORDS).map((part) => {
    const last = tokens[part.end - 1].end;
    let line = '';
    let copied = tokens[part.start].start;
    for (const { start, end, type } of row.spans) {
      if (start < copied || end > last) continue;
      line += `${plain(row.text.slice(copied, start))}{${names.get(type)}: ${plain(row.text.slice(start, end))}}`;
      copied = end;
    }
    return line + plain(row.text.slice(copied, last));
  });
}

/** What `fineTune` takes. */
export function inlineLines(rows: readonly Tagged[]): Lines {
  const names = typeNames(rows);
  const { label, prompt } = SENTENCE;
  const lines = rows.flatMap((row) =>
    taggedLines(row, names).map((text) => ({ id: row.id, origin: row.origin, label, text })),
  );
  return { rows: lines, prompts: [[label, prompt]], whole: true };
}

/** Undefined unless every tag is closed, names a type of `rows`, and holds whole tokens. */
export function parseLine(
  line: string,
  names: Map<string, string>,
  rows: readonly Tagged[],
): Pick<Tagged, 'text' | 'spans' | 'tokens'> | undefined {
  const types = new Map(Array.from(names, ([type, name]) => [name, type]));
  const spans: Span[] = [];
  let text = '';
  let copied = 0;
  for (const { index, 0: whole, 1: name, 2: mention } of line.matchAll(MENTION)) {
    const type = types.get(wordsIn(name).join(' '));
    if (type === undefined) return undefined;
    text += line.slice(copied, index);
    spans.push({ start: text.length, end: (text += mention.trim()).length, type });
    copied = index + whole.length;
  }
  text += line.slice(copied);
  const edges = new Set(tokensOf({ text }).flatMap(({ start, end }) => [start, end]));
  const isWhole = ({ start, end }: Span) => end > start && edges.has(start) && edges.has(end);
  if (/[{}]/.test(text) || !spans.every(isWhole)) return undefined;
  // A writer may leave out the space between a mention and a full stop.
  const cuts = spans.flatMap(({ start, end }) => [start, end]);
  const tokens = tokensLike(rows, text)?.flatMap(({ start, end }) => {
    const inner = [...new Set([start, ...cuts.filter((cut) => start < cut && cut < end), end])];
    return inner.slice(1).map((last, i) => ({ start: inner[i], end: last }));
  });
  return { text, spans, tokens };
}
