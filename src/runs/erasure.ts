// What `gc` deletes only when it is asked to.
import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import { listed, printable } from '../base/messages.js';
import type { Entry } from '../store/backend.js';
import { READS, type Store } from '../store/store.js';
import { PREFIXES } from './garbage.js';

/** The prefixes of what people and endpoints have said. It cannot be computed again, and it outlasts every run. */
const KEPT = {
  answers: ['answers', 'holds', 'labelling'],
  reviews: ['reviews', 'corrections'],
  replies: ['replies'],
  feedback: ['feedback'],
};

export type Kept = keyof typeof KEPT;

/** By name, since a bucket may hold other projects and other people's files. Blobs go last, so no reference dangles. */
export const EVERYTHING = [...Object.values(KEPT).flat(), 'firings', 'traffic', ...PREFIXES.toReversed()];

export function prefixesOf(kinds: Kept[]): string[] {
  const unknown = kinds.find((kind) => !Object.hasOwn(KEPT, kind));
  if (unknown === undefined) return [...new Set(kinds)].flatMap((kind) => KEPT[kind]);
  throw new InputError(`--also cannot take ${printable(unknown)}; choose from ${listed(Object.keys(KEPT))}`);
}

export async function listUnder(store: Store, prefixes: string[]): Promise<Entry[]> {
  return (await pMap(prefixes, (prefix) => store.list(prefix), READS)).flat();
}

export function removeUnder(store: Store, prefixes: string[]): Promise<void> {
  return store.sweep(async (remove) => {
    for (const prefix of prefixes) await pMap(await store.list(prefix), ({ key }) => remove(key), READS);
  });
}
