// What a version keeps of its run, so that it can defend an alias after the run is deleted.
import { groupBy } from '../base/collections.js';
import { sha256 } from '../base/hash.js';
import { allNamesIn, textKey, type Example, type Prediction } from '../data/example.js';
import { PersonalValues } from '../data/personal-data.js';
import { isListed } from '../data/text-hash.js';
import { releasing } from '../nn/program.js';
import type { Services } from '../planning/services.js';
import type { RunSpec } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import type { Version } from '../tracking/named-models.js';
import type { Findings } from '../tracking/report.js';
import { loadRecord } from '../tracking/runs.js';
import type { Contender } from './contest.js';
import { predictorOf } from './predictor.js';
import { fromVersion } from './source.js';

const BY_PATTERN = new PersonalValues([]);

/** Personal values are left out, since an unlabelled text is seen with stand-ins for them. */
const seenHash = (text: string) => sha256(textKey(BY_PATTERN.blanked(text))).slice(0, 24);

async function factsOf(store: Store, { final, samples, scoredOn }: RunSpec) {
  const { train, dev, unlabelled } = final!;
  const rows = await store.getJson<Example[]>(train);
  const texts = [...rows, ...(dev ? await store.getJson<Example[]>(dev) : [])].map(({ text }) => text);
  return {
    seen: texts.concat(unlabelled ? await store.getJson<string[]>(unlabelled) : []).map(seenHash),
    taught: Array.from(groupBy(rows.flatMap(allNamesIn), String), ([name, { length }]) => [name, length] as const),
    heldOut: scoredOn === 'test file' || scoredOn === 'reserved rows' ? samples[0].test : undefined,
  };
}

export async function keepForContests(
  store: Store,
  spec: RunSpec,
): Promise<Pick<Version, 'seen' | 'taught' | 'heldOut'>> {
  const { seen, taught, heldOut } = await factsOf(store, spec);
  return { seen: await store.putJson(seen), taught: await store.putJson(taught), heldOut };
}

export async function contenderOf(services: Services, version: Version): Promise<Contender> {
  const { store } = services;
  const open = async () => predictorOf(await fromVersion(services, version));
  // A version of release 0.3.0 has only `seen`. Its run, while it is stored, has the rest.
  const spec = version.taught ? undefined : (await loadRecord(store, version.run))?.specs[version.data];
  const ofRun = spec && (await factsOf(store, spec));
  const seen = new Set(ofRun?.seen ?? (await store.getJson<string[]>(version.seen)));
  const heldOut = version.heldOut ?? ofRun?.heldOut;
  const taught = version.taught ? await store.getJson<[string, number][]>(version.taught) : ofRun?.taught;
  const labelsAlone = async () =>
    releasing(await open(), ({ labels }) => Promise.resolve(labels.map((name) => [name, 1] as const)));
  return {
    taught: new Map(taught ?? (await labelsAlone())),
    score: (await store.getJson<Findings>(version.findings)).best?.score?.mean,
    heldOut: heldOut ? await store.getJson<Example[]>(heldOut) : [],
    saw: (text) => (taught ? seen.has(seenHash(text)) : isListed(seen, text)),
    predict: async (rows) => releasing(await open(), (model): Promise<Prediction[]> => model.predict(rows)),
  };
}
