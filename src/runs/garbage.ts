// Finds and removes what no run, model or schedule refers to.
// Work in hand is safe because a run marks each step before it looks for it, a blob that is stored again counts as
// new, and what is new is spared. The search is repeated just before the removal, while writers wait.
import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import type { Outcome } from '../pipelines/spec.js';
import type { Entry } from '../store/backend.js';
import { DamagedRecordError, orDamage } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { nameIn } from './records.js';

/** While anything is at work, this covers the time between storing a blob and referring to it. */
const GRACE_MS = 600_000;
const AT_WORK_MS = 60_000;
/** A claim or a worker's record that is older was left by a crash. */
const ABANDONED_MS = 3_600_000;

const ROOTS = ['models', 'schedules'] as const;
const OF_RUNS = ['runs', 'outcomes', 'cells', 'uses', 'requests', 'working', 'progress'] as const;
// Blobs come first, so that none is listed whose reference came too late to be.
export const PREFIXES = [
  'blobs',
  'steps',
  'checkpoints',
  'uploads',
  'claims',
  'workers',
  ...OF_RUNS,
  ...ROOTS,
] as const;

/** Keeps `gc` from what is stored from now on, until the function that it returns is called. */
export async function claimStore(store: Store): Promise<() => Promise<void>> {
  const name = `claims/${randomUUID()}`;
  await store.setRef(name, null);
  return () => store.delete(name);
}

export interface Garbage {
  /** The runs that it is of, if it is not all that is unused. */
  runs?: string[];
  entries: Entry[];
  /** How many more are unused, but too new to be sure of. */
  spared: number;
}

const lastPart = ({ key }: Entry) => key.slice(key.lastIndexOf('/') + 1);

const isOfRun = ({ key }: { key: string }) => OF_RUNS.some((prefix) => key.startsWith(`${prefix}/`));

/** A damaged record may refer to anything, so nothing can be known to be unused. */
function refusal(damage: DamagedRecordError[]): InputError {
  const runs = [...new Set(damage.filter(isOfRun).map(nameIn))];
  const together = runs.length > 1 ? [`To delete them together: tenfold runs delete ${runs.join(' ')}`] : [];
  const lines = ['Nothing was removed, as a damaged record may need it.', ...damage.map(({ message }) => message)];
  return new InputError([...lines, ...together].join('\n'));
}

/** All that is unused. Given `runs`, it is instead those runs and all that only they use. */
export async function findGarbage(store: Store, runs?: string[]): Promise<Garbage> {
  await store.setRef('clock', null);
  const now = (await store.stat('clock'))!.modified;
  const all = {} as Record<(typeof PREFIXES)[number], Entry[]>;
  for (const prefix of PREFIXES) all[prefix] = await store.list(prefix);
  const isWithin = (age: number) => (entry: Entry) => now - entry.modified < age;

  const values = new Map<string, Promise<unknown>>();
  const damage: DamagedRecordError[] = [];
  const load = async (key: string) => {
    const value = await orDamage(store.getRef(key));
    return value instanceof DamagedRecordError ? void damage.push(value) : value;
  };
  const read = ({ key }: Entry) => values.get(key) ?? values.set(key, load(key)).get(key)!;
  const outcomes = new Map(
    await pMap(
      all.outcomes,
      async (entry) => [nameIn(entry), await read(entry)] as [string, Outcome | undefined],
      READS,
    ),
  );
  const isFinished = (run: string) => outcomes.get(run)?.state === 'finished';
  const claims = all.claims.filter(isWithin(ABANDONED_MS));

  async function unused(without: string[]): Promise<Entry[]> {
    const kept = new Set(all.runs.map(nameIn));
    for (const run of without) kept.delete(run);
    const ofKept = (entries: Entry[]) => entries.filter((entry) => kept.has(nameIn(entry)));
    const usedBy = (entries: Entry[]) => new Set(ofKept(entries).map(lastPart));
    const steps = usedBy(all.uses);
    const begun = usedBy(all.uses.filter((entry) => !isFinished(nameIn(entry))));
    const live = new Set([
      ...ofKept([...all.uses, ...all.requests]),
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
    // A command that holds a claim may have found its model uploaded, and not have recorded its run yet.
    await follow(all.uploads.filter((entry) => claims.length > 0 || hashes.has(lastPart(entry))));
    for (const entry of all.blobs) if (hashes.has(lastPart(entry))) live.add(entry);
    return PREFIXES.toReversed().flatMap((prefix) => all[prefix].filter((entry) => !live.has(entry)));
  }

  const isNamed = (entry: { key: string }) => isOfRun(entry) && runs?.includes(nameIn(entry));
  const signsOfWork = [...all.working, ...all.uses.filter((entry) => !isNamed(entry))];
  const atWork = signsOfWork.some((entry) => !outcomes.has(nameIn(entry)) && isWithin(AT_WORK_MS)(entry));
  const cutoff = Math.min(...claims.map(({ modified }) => modified), now - (atWork ? GRACE_MS : 0));
  const before = new Set(runs && (await unused([])));
  const after = await unused(runs ?? []);
  // A damaged record that is itself to go holds nothing back.
  const leaving = new Set(after.map(({ key }) => key));
  if (damage.some((each) => !isNamed(each) && !leaving.has(each.key))) throw refusal(damage);
  // What a damaged run used cannot be told from other garbage, so all of that goes with it.
  const found = after.filter((entry) => isNamed(entry) || damage.length > 0 || !before.has(entry));
  const entries = found.filter((entry) => isNamed(entry) || entry.modified < cutoff);
  return { runs, entries, spared: found.length - entries.length };
}

/** Removes as much of it as is still unused and unchanged. A run that has been started again stays whole. */
export function removeGarbage(store: Store, shown: Garbage): Promise<void> {
  const times = new Map(shown.entries.map(({ key, modified }) => [key, modified]));
  const isUnchanged = ({ key, modified }: Entry) => times.get(key) === modified;
  // References go before blobs, so that a removal which is cut short leaves none dangling.
  const rank = ({ key }: Entry) => (key.startsWith('runs/') ? 0 : key.startsWith('blobs/') ? 2 : 1);
  return store.sweep(async (remove) => {
    if (shown.entries.length === 0) return;
    const restarted = (await store.list('runs')).filter((entry) => !isUnchanged(entry)).map(nameIn);
    const runs = shown.runs?.filter((run) => !restarted.includes(run));
    const entries = (await findGarbage(store, runs)).entries.filter(isUnchanged);
    for (const turn of [0, 1, 2]) {
      const keys = entries.filter((entry) => rank(entry) === turn).map(({ key }) => key);
      await pMap(keys, remove, READS);
    }
  });
}
