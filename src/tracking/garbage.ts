// Finds and removes what no run, model or schedule refers to.
// It takes no lock. Work in hand is safe because a run marks each step before it looks for it, a blob that is stored
// again counts as new, and what is new is spared. A result that is lost even so is computed again.
import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import type { Entry } from '../store/backend.js';
import { READS, type Store } from '../store/store.js';
import { nameIn, type Outcome } from './runs.js';

/** While anything is at work, this covers the time between storing a blob and referring to it. */
const GRACE_MS = 600_000;
const AT_WORK_MS = 60_000;
/** A claim or a worker's record that is older was left by a crash. */
const ABANDONED_MS = 3_600_000;

const ROOTS = ['models', 'schedules'] as const;
const OF_RUNS = ['runs', 'outcomes', 'cells', 'uses', 'working', 'progress'] as const;
// Blobs come first, so that none is listed whose reference came too late to be.
const PREFIXES = ['blobs', 'steps', 'checkpoints', 'uploads', 'claims', 'workers', ...OF_RUNS, ...ROOTS] as const;

/** Keeps `gc` from what is stored from now on, until the function that it returns is called. */
export async function claimStore(store: Store): Promise<() => Promise<void>> {
  const name = `claims/${randomUUID()}`;
  await store.setRef(name, null);
  return () => store.delete(name);
}

export interface Garbage {
  entries: Entry[];
  /** How many more are unused, but too new to be sure of. */
  spared: number;
}

const lastPart = ({ key }: Entry) => key.slice(key.lastIndexOf('/') + 1);

/** All that is unused. Given `runs`, it is instead those runs and all that only they use. */
export async function findGarbage(store: Store, runs?: string[]): Promise<Garbage> {
  const release = await claimStore(store);
  const all = {} as Record<(typeof PREFIXES)[number], Entry[]>;
  try {
    for (const prefix of PREFIXES) all[prefix] = await store.list(prefix);
  } finally {
    await release();
  }
  // The store's own clock, from the claim above or a later one.
  const now = Math.max(...all.claims.map(({ modified }) => modified));
  const isWithin = (age: number) => (entry: Entry) => now - entry.modified < age;

  const values = new Map<string, Promise<unknown>>();
  const read = ({ key }: Entry) => values.get(key) ?? values.set(key, store.getRef(key)).get(key)!;
  const outcomes = new Map(
    await pMap(
      all.outcomes,
      async (entry) => [nameIn(entry), await read(entry)] as [string, Outcome | undefined],
      READS,
    ),
  );
  const isFinished = (run: string) => outcomes.get(run)?.state === 'finished';

  async function unused(without: string[]): Promise<Entry[]> {
    const kept = new Set(all.runs.map(nameIn));
    for (const run of without) kept.delete(run);
    const ofKept = (entries: Entry[]) => entries.filter((entry) => kept.has(nameIn(entry)));
    const usedBy = (entries: Entry[]) => new Set(ofKept(entries).map(lastPart));
    const [steps, begun] = [usedBy(all.uses), usedBy(all.uses.filter((entry) => !isFinished(nameIn(entry))))];
    const live = new Set([
      ...ofKept(all.uses),
      ...ofKept(all.working).filter((entry) => !outcomes.has(nameIn(entry))),
      ...[...all.claims, ...all.workers].filter(isWithin(ABANDONED_MS)),
    ]);
    const hashes = new Set<string>();
    const follow = (entries: Entry[]) =>
      pMap(
        entries,
        async (entry) => {
          live.add(entry);
          for (const hash of JSON.stringify((await read(entry)) ?? null).match(/[\da-f]{64}/g) ?? []) hashes.add(hash);
        },
        READS,
      );
    await follow([
      ...ROOTS.flatMap((prefix) => all[prefix]),
      ...ofKept([...all.runs, ...all.outcomes, ...all.cells]),
      ...all.steps.filter((entry) => steps.has(lastPart(entry))),
      ...all.checkpoints.filter((entry) => begun.has(lastPart(entry))),
    ]);
    await follow(all.uploads.filter((entry) => hashes.has(lastPart(entry))));
    for (const entry of all.blobs) if (hashes.has(lastPart(entry))) live.add(entry);
    return PREFIXES.toReversed().flatMap((prefix) => all[prefix].filter((entry) => !live.has(entry)));
  }

  const others = all.claims.filter(isWithin(ABANDONED_MS)).map(({ modified }) => modified);
  const atWork = all.working.some((entry) => !outcomes.has(nameIn(entry)) && isWithin(AT_WORK_MS)(entry));
  const cutoff = Math.min(...others, now - (atWork ? GRACE_MS : 0));
  const isNamed = (entry: Entry) =>
    OF_RUNS.some((prefix) => entry.key.startsWith(`${prefix}/`)) && runs?.includes(nameIn(entry));
  const before = new Set(runs && (await unused([])));
  const found = (await unused(runs ?? [])).filter((entry) => isNamed(entry) || !before.has(entry));
  const entries = found.filter((entry) => isNamed(entry) || entry.modified < cutoff);
  return { entries, spared: found.length - entries.length };
}

/** References go before blobs. Whatever has been written again since it was found stays. */
export async function removeGarbage(store: Store, { entries }: Garbage): Promise<void> {
  const remove = async ({ key, modified }: Entry) => {
    if (((await store.stat(key))?.modified ?? Infinity) <= modified) await store.delete(key);
  };
  const rank = ({ key }: Entry) => (key.startsWith('runs/') ? 0 : key.startsWith('blobs/') ? 2 : 1);
  for (const turn of [0, 1, 2])
    await pMap(
      entries.filter((entry) => rank(entry) === turn),
      remove,
      READS,
    );
}
