// The lines of templates, signatures and notices in long texts, which are learnt from the rows themselves.
import { groupBy, quantile } from '../base/collections.js';
import { shortHash } from '../base/hash.js';
import { namesIn, type Example, type Text } from './example.js';

/** In characters: the start of a long text, which tells most of what it is about. */
export const OPENING = 600;
/** A line recurs if at least this many rows have it, and this share of them. */
const RECURRING = { rows: 2, share: 0.01 };

/** Whether a quarter of the texts are longer than an opening. */
export function areLong(texts: readonly Text[]): boolean {
  const lengths = texts.map(({ text }) => text.length);
  return quantile(lengths, 0.75) > OPENING;
}

export const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

export const lineHash = (line: string) => shortHash(line.toLowerCase());

/** The lines that recur in several classes, by their hashes. Short rows have none. */
export function boilerplateOf(rows: readonly Example[]): Map<string, string> {
  const lines = areLong(rows) ? rows.flatMap((row) => linesOf(row.text).map((line) => ({ row, line }))) : [];
  const least = Math.max(RECURRING.rows, RECURRING.share * rows.length);
  const recurring = [...groupBy(lines, ({ line }) => lineHash(line))]
    .filter(([, uses]) => new Set(uses.map(({ row }) => row)).size >= least)
    .filter(([, uses]) => new Set(uses.map(({ row }) => namesIn(row).toSorted().join('\n'))).size > 1);
  return new Map(recurring.map(([hash, [{ line }]]) => [hash, line]));
}

/** A text that has nothing else keeps it. */
export function withoutBoilerplate(text: string, boilerplate: { has(hash: string): boolean }): string {
  const lines = linesOf(text);
  const own = lines.filter((line) => !boilerplate.has(lineHash(line)));
  return (own.length > 0 ? own : lines).join('\n');
}
