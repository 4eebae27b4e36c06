// The generated rows that people have rejected or corrected. Each has a record of its own, so that reviewers never
// overwrite each other. It is filed under the row's class or first entity type, so that it outlasts edits to the data.
import pMap from 'p-map';
import { sha256 } from '../base/hash.js';
import { labelsIn, namesIn, type Example } from '../data/example.js';
import { isSameLabelling, labellingOf, Review, type Correction, type Labelling } from '../data/review.js';
import { storedHashesOf, textHash } from '../data/text-hash.js';
import { READS, type Store } from '../store/store.js';

type Reviewable = Pick<Example, 'text' | 'label' | 'labels' | 'spans'>;
/** Those under `reviews` are rejections. */
type Kind = 'reviews' | 'corrections';

interface CorrectionRecord {
  label: Labelling;
  at: string;
}

const groupOf = (name = '') => sha256(name).slice(0, 16);
const groupsOf = (rows: readonly Example[]) =>
  new Set([...new Set(rows.flatMap(namesIn)), ...(rows[0]?.label === undefined ? [''] : [])].map(groupOf));
const keyOf = (kind: Kind, row: Reviewable) =>
  `${kind}/${textHash(row.text)}/${groupOf(row.label ?? row.labels?.[0] ?? row.spans?.[0]?.type)}`;
const hashIn = (key: string) => key.split('/')[1];

/** The keys under a prefix that hold for `rows`. */
async function keysFor(store: Store, prefix: string, rows: readonly Example[]): Promise<string[]> {
  const groups = groupsOf(rows);
  return (await store.list(prefix)).map(({ key }) => key).filter((key) => groups.has(key.split('/')[2]));
}

async function undo(store: Store, kind: Kind, { text }: Reviewable, rows: readonly Example[]): Promise<void> {
  const keys = await pMap(storedHashesOf(text), (hash) => keysFor(store, `${kind}/${hash}`, rows), READS);
  for (const key of keys.flat()) await store.delete(key);
}

/** The sorted hashes of the rejected texts that could be made from `rows`. */
export async function rejectedFor(store: Store, rows: readonly Example[]): Promise<string[]> {
  return [...new Set((await keysFor(store, 'reviews', rows)).map(hashIn))].sort();
}

/** The latest correction of each such text to a class that `rows` have, sorted by hash. */
export async function correctedFor(store: Store, rows: readonly Example[]): Promise<Correction[]> {
  const labels = new Set(labelsIn(rows));
  const read = async (key: string) => {
    const record = await store.getRef<CorrectionRecord>(key);
    return record && [record.label].flat().every((label) => labels.has(label))
      ? [{ ...record, hash: hashIn(key) }]
      : [];
  };
  const records = (await pMap(await keysFor(store, 'corrections', rows), read, READS)).flat();
  records.sort((a, b) => a.hash.localeCompare(b.hash) || a.at.localeCompare(b.at));
  return [...new Map(records.map(({ hash, label }) => [hash, label]))];
}

export async function reviewFor(store: Store, rows: readonly Example[]): Promise<Review> {
  return new Review(...(await Promise.all([rejectedFor(store, rows), correctedFor(store, rows)])));
}

export function reject(store: Store, row: Reviewable, by?: string): Promise<void> {
  return store.setRef(keyOf('reviews', row), { by, at: new Date().toISOString() });
}

/** Undoes every rejection of the text that holds for `rows`. */
export const restore = (store: Store, row: Reviewable, rows: readonly Example[]) => undo(store, 'reviews', row, rows);

/** `row` is as it was made from `rows`. Its own label undoes every correction of the text. */
export function correct(
  store: Store,
  row: Reviewable,
  label: Labelling,
  rows: readonly Example[],
  by?: string,
): Promise<void> {
  if (isSameLabelling(label, labellingOf(row))) return undo(store, 'corrections', row, rows);
  return store.setRef(keyOf('corrections', row), { label, by, at: new Date().toISOString() });
}
