// What a Rasa file lists beside its examples.
import type { Mention } from './example.js';
import type { Block, Row } from './row.js';

/** `Dataset.synonyms` as it is stored. */
export type Synonyms = [key: string, value: string][];

/** The key of a synonym that holds for every type. Rasa too ignores the case. */
const synonymKey = (text: string): string => text.trim().toLowerCase();
const typedKey = (text: string, type: string): string => `${synonymKey(text)}\n${type}`;

/** A mention's value holds for its own type. A block names no type, so it holds for all. */
export function synonymsOf(rows: readonly Row[], blocks: readonly Block[]): Map<string, string> {
  const synonyms = new Map<string, string>();
  for (const { text, spans = [], rejected } of rows) {
    for (const { start, end, type, value } of rejected ? [] : spans)
      if (value !== undefined) synonyms.set(typedKey(text.slice(start, end), type), value);
  }
  for (const { kind, name, items } of blocks)
    if (kind === 'synonym') for (const item of items) synonyms.set(synonymKey(item), name);
  return synonyms;
}

export const lookupsOf = (blocks: readonly Block[]): Mention[] =>
  blocks.flatMap(({ kind, name, items }) => (kind === 'lookup' ? items.map((text) => ({ type: name, text })) : []));

/** The row with the synonyms' values on the mentions that have none of their own. */
export function withValues<T extends Pick<Row, 'text' | 'spans'>>(
  row: T,
  synonyms?: Pick<Map<string, string>, 'get'>,
): T {
  if (!row.spans || !synonyms) return row;
  const spans = row.spans.map((span) => {
    const mention = row.text.slice(span.start, span.end);
    const value =
      span.value ?? synonyms.get(typedKey(mention, span.type)) ?? synonyms.get(synonymKey(mention)) ?? mention;
    return value === mention ? span : { ...span, value };
  });
  return { ...row, spans };
}
