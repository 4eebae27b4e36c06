// The inputs and results that the steps of augmenters share.
import pMap from 'p-map';
import type { BlobId } from '../base/hash.js';
import type { StepContext } from '../base/step.js';
import { labelsIn, underEachLabel, type Example, type Labelled } from '../data/example.js';
import type { LabelName } from '../formats/label-names-file.js';
import { blendOutputs, type Outputs } from '../inference/outputs.js';
import { loadOutputs } from '../models/model.js';
import { withStandIns } from '../privacy/stand-ins.js';
import type { Account, Dropped } from './account.js';
import type { Logits } from './entry.js';
import { labelNames } from './label-names/names.js';
import type { PerClass } from './lambada/counts.js';

export type Blobs = StepContext['blobs'];

export interface NamedRows {
  train: BlobId;
  names: BlobId;
}

/** The rows that new ones are made from, with stand-ins for personal data. */
export async function loadSources<Row extends Example = Labelled>(blobs: Blobs, train: BlobId): Promise<Row[]> {
  return withStandIns(await blobs.getJson<Example[]>(train)) as Row[];
}

/** A row with several labels comes once under each. */
export async function loadNamed(blobs: Blobs, { train, names }: NamedRows) {
  const rows = await loadSources(blobs, train);
  const stored = await blobs.getJson<[string, LabelName | string][]>(names);
  const given = new Map(stored.map(([label, name]) => [label, typeof name === 'string' ? { name } : name]));
  return { rows: underEachLabel(rows), names: labelNames(labelsIn(rows), given), given };
}

export async function loadMap<Value>(blobs: Blobs, id: BlobId): Promise<Map<string, Value>> {
  return new Map(await blobs.getJson<[string, Value][]>(id));
}

/** The list in a blob, or none. */
export async function loadList<Item>(blobs: Blobs, id?: BlobId): Promise<Item[]> {
  return id ? blobs.getJson<Item[]>(id) : [];
}

export async function loadShards<Item>(blobs: Blobs, ids: BlobId[]): Promise<Item[]> {
  return (await pMap(ids, (id) => blobs.getJson<Item[]>(id), { concurrency: 16 })).flat();
}

export function loadMemberOutputs(blobs: Blobs, { outputs }: Logits): Promise<Outputs[]> {
  return Promise.all(outputs.map(async (id) => loadOutputs(await blobs.get(id))));
}

export async function loadLogits(blobs: Blobs, reading: Logits): Promise<Outputs> {
  return blendOutputs(reading.model, await loadMemberOutputs(blobs, reading));
}

export async function saveAdded(blobs: Blobs, added: Example[], account: Omit<Account, 'added'>, dropped?: Dropped[]) {
  return {
    added: await blobs.putJson(added),
    account: await blobs.putJson({ ...account, added: added.length }),
    dropped: dropped && (await blobs.putJson(dropped)),
  };
}

/** Moves the added rows that a large model wrote among the user's own, which set the number of steps. */
export function withTrusted(own: Example[], added: (epoch: number) => readonly Example[]) {
  const trusted = added(0).filter((row) => row.trusted);
  if (trusted.length === 0) return { rows: own, added };
  return { rows: own.concat(trusted), added: (epoch: number) => added(epoch).filter((row) => !row.trusted) };
}

/** Counts by class are stored, as they hold labels. */
export const loadPerClass = async (blobs: Blobs, perClass?: number | BlobId): Promise<PerClass | undefined> =>
  typeof perClass === 'string' ? blobs.getJson<PerClass>(perClass) : perClass;
