// The inputs and results that the augmenting activities share.
import type { Account } from '../augmenters/account.js';
import { labelNames } from '../augmenters/label-names.js';
import { wantedCounts, type PerClass } from '../augmenters/lambada/counts.js';
import type { Example, Labelled } from '../data/example.js';
import { withStandIns } from '../data/personal-data.js';
import { labelsIn } from '../models/classifiers/classifier.js';
import type { Counting } from '../spec/augmenters.js';
import type { BlobId } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';

export interface Named {
  train: BlobId;
  names: BlobId;
}

export interface Counted {
  train: BlobId;
  recipe: Counting;
  perClass?: number | BlobId;
  share?: number;
}

/** The rows that new ones are made from, with stand-ins for personal data. */
export async function loadSources(store: Store, train: BlobId): Promise<Labelled[]> {
  return withStandIns(await store.getJson<Example[]>(train)) as Labelled[];
}

export async function loadNamed(store: Store, { train, names }: Named) {
  const rows = await loadSources(store, train);
  return { rows, names: labelNames(labelsIn(rows), new Map(await store.getJson<[string, string][]>(names))) };
}

export async function loadWanted(
  store: Store,
  { train, recipe, perClass, share }: Counted,
): Promise<Map<string, number>> {
  const counts = typeof perClass === 'string' ? await store.getJson<PerClass>(perClass) : perClass;
  return wantedCounts(await store.getJson<Labelled[]>(train), recipe, counts, share);
}

export async function saveAdded(store: Store, added: Example[], account: Omit<Account, 'added'>) {
  return { added: await store.putJson(added), account: await store.putJson({ added: added.length, ...account }) };
}
