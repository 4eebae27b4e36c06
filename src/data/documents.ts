import { groupBy } from '../base/collections.js';
import type { Example } from './example.js';

/** A document with more than one in this many of the rows would unbalance any split, so its sentences go singly. */
const FEWEST_DOCUMENTS = 3;

/** The documents that a split keeps whole, and the rows that are in none of them. */
export function wholeDocuments(rows: readonly Example[]): { documents: Example[][]; single: Example[] } {
  const documents = [...groupBy(rows, ({ document }) => document)]
    .filter(([name, { length }]) => name !== undefined && length > 1 && length * FEWEST_DOCUMENTS <= rows.length)
    .map(([, sentences]) => sentences);
  const within = new Set(documents.flat());
  return { documents, single: rows.filter((row) => !within.has(row)) };
}
