// The inputs and results that the augmenting activities share.
import type { Account, Dropped } from '../augmenters/account.js';
import { labelNames } from '../augmenters/label-names.js';
import { wantedCounts, type PerClass } from '../augmenters/lambada/counts.js';
import { RULES, type RuleResult } from '../augmenters/rules/index.js';
import type { Example, Labelled, Mention, Tagged } from '../data/example.js';
import { withStandIns } from '../data/personal-data.js';
import { labelsIn } from '../models/classifiers/classifier.js';
import type { Counting } from '../spec/augmenters.js';
import type { BlobId, Training } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import { isListed } from '../tracking/reviews.js';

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
export async function loadSources<Row extends Example = Labelled>(store: Store, train: BlobId): Promise<Row[]> {
  return withStandIns(await store.getJson<Example[]>(train)) as Row[];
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

/** The list in a blob, or none. */
export async function loadList<Item>(store: Store, id?: BlobId): Promise<Item[]> {
  return id ? store.getJson<Item[]>(id) : [];
}

/** A function that draws a rule's copies for an epoch. */
export async function loadRule(store: Store, train: BlobId, rule: NonNullable<Training['rule']>, seed?: number) {
  const sources = await loadSources<Tagged>(store, train);
  const mentions = await loadList<Mention>(store, rule.mentions);
  const rejected = new Set(await loadList<string>(store, rule.rejected));
  return (epoch: number): RuleResult => {
    const drawn = RULES[rule.name](sources, { p: rule.p, copies: rule.copies, mentions, seed, epoch });
    return rejected.size > 0 ? { ...drawn, added: drawn.added.filter(({ text }) => !isListed(rejected, text)) } : drawn;
  };
}

export async function saveAdded(store: Store, added: Example[], account: Omit<Account, 'added'>, dropped?: Dropped[]) {
  return {
    added: await store.putJson(added),
    account: await store.putJson({ added: added.length, ...account }),
    dropped: dropped && (await store.putJson(dropped)),
  };
}
