// The generated rows that people have rejected. Each has a record of its own, so that reviewers never overwrite each
// other. It is filed under the row's class or first entity type, so that it outlasts edits to the data.
import { sha256 } from '../base/hash.js';
import { namesIn, textKey, type Example } from '../data/example.js';
import { hashesOf, textHash } from '../data/text-hash.js';
import type { Store } from '../store/store.js';

type Row = Pick<Example, 'text' | 'label' | 'spans'>;

const groupOf = (name = '') => sha256(name).slice(0, 16);
const groupsOf = (rows: readonly Example[]) =>
  new Set([...new Set(rows.flatMap(namesIn)), ...(rows[0]?.label === undefined ? [''] : [])].map(groupOf));

/** The sorted hashes of the rejected texts that could be made from `rows`. */
export async function rejectedFor(store: Store, rows: readonly Example[]): Promise<string[]> {
  const groups = groupsOf(rows);
  const parts = (await store.list('reviews')).map(({ key }) => key.split('/'));
  return [...new Set(parts.flatMap(([, hash, group]) => (groups.has(group) ? hash : [])))].sort();
}

export async function reject(store: Store, row: Row, by?: string): Promise<void> {
  const group = groupOf(row.label ?? row.spans?.[0]?.type);
  await store.setRef(`reviews/${textHash(textKey(row.text))}/${group}`, { by, at: new Date().toISOString() });
}

/** Undoes every rejection of the text that holds for `rows`. */
export async function restore(store: Store, { text }: Row, rows: readonly Example[]): Promise<void> {
  const groups = groupsOf(rows);
  const records = await Promise.all(hashesOf(text).map((hash) => store.list(`reviews/${hash}`)));
  for (const { key } of records.flat()) {
    if (groups.has(key.split('/')[2])) await store.delete(key);
  }
}
