// New versions of named models, and the contest for an alias.
import { InputError } from '../base/errors.js';
import type { BlobId } from '../base/hash.js';
import type { Example } from '../data/example.js';
import { unpackModel } from '../models/packed-model.js';
import { membersOf } from '../models/spec.js';
import { assertSameTask } from '../runs/planning/reserved-rows.js';
import { readRun } from '../runs/records.js';
import { findingsIn, type RunReport } from '../runs/report/report.js';
import type { Services } from '../runs/services.js';
import { contenderOf, keepForComparisons, decide, type Verdict } from './comparison.js';
import {
  append,
  findModel,
  championOf,
  decisionsAbout,
  isPromotion,
  readModel,
  taskOfModel,
  taskOfVersion,
  versionAt,
  type Decision,
  type NamedModel,
  type Version,
} from './named-models.js';

export interface Registering {
  name: string;
  alias: string;
  run: string;
  data: number;
  model: BlobId;
  report: BlobId;
  /** By default, whoever started the run. */
  by?: string;
}

const versionOfRun = ({ versions }: NamedModel, run: string, data: number) =>
  versions.find((each) => each.run === run && each.data === data);

/** The last that was decided about a version and an alias. */
const decisionOn = (model: NamedModel, version: number, alias: string): Decision | undefined =>
  decisionsAbout(model, version, alias).at(-1);

async function hold(services: Services, challenger: Version, holder: Version, rows?: Example[]): Promise<Verdict> {
  const task = taskOfVersion(challenger);
  return decide(task, await contenderOf(services, challenger), await contenderOf(services, holder), rows);
}

export interface Challenge {
  name: string;
  version: string;
  alias: string;
  force?: boolean;
  /** Rows to compare on, in place of those that the runs held out. */
  rows?: Example[];
  by?: string;
}

/** Gives a version the alias if it is no worse than the holder, and if that is still the holder. Either way it is recorded. */
export async function promote(
  services: Services,
  { name, alias, force, rows, by, ...bid }: Challenge,
): Promise<Decision> {
  const model = await findModel(services.store, name);
  const challenger = versionAt(model, bid.version);
  const holder = championOf(model, alias);
  const { version } = challenger;
  if (holder === version) throw new InputError(`${name}@${alias} is version ${version} already.`);
  const unopposed: Verdict = { reason: holder ? 'forced' : 'first' };
  const ruling = holder && !force ? await hold(services, challenger, versionAt(model, alias), rows) : unopposed;
  const decision = await append(services.store, name, by, (latest) => {
    const now = championOf(latest, alias);
    const reason = now === holder ? ruling.reason : 'overtaken';
    const kind = isPromotion(reason) ? 'promoted' : 'refused';
    return { kind, alias, version, holder: now, ...ruling, reason } as const;
  });
  return decision!;
}

/** Returns the number of the new version, or of the one that another made of the same run meanwhile. */
async function addVersion({ store }: Services, registering: Registering): Promise<number> {
  const { name, run, data, model: packed, report, by } = registering;
  const { version: release, specs } = await readRun(store, run);
  const findings = findingsIn(await store.getJson<RunReport>(report))[data];
  const facts = {
    ...findings.best,
    task: findings.task,
    run,
    data,
    release,
    packed,
    pretrained: membersOf(unpackModel(await store.get(packed)).model).flatMap(
      ({ encoder, vectors }) => (vectors ?? encoder)?.revision ?? [],
    ),
    findings: await store.putJson(findings),
    ...(await keepForComparisons(store, specs[data])),
  };
  await append(store, name, by, (model) => {
    assertSameTask(name, taskOfModel(model), findings.task);
    return versionOfRun(model, run, data)
      ? undefined
      : ({ kind: 'version', version: model.versions.length + 1, ...facts } as const);
  });
  return versionOfRun(await readModel(store, name), run, data)!.version;
}

/** Makes a run's model a version, and lets it bid for the alias. Doing so again changes nothing. */
export async function registerRun(services: Services, registering: Registering): Promise<Decision> {
  const { store } = services;
  const { name, alias, run, data } = registering;
  const model = await readModel(store, name);
  const existing = versionOfRun(model, run, data)?.version;
  const decided = existing && decisionOn(model, existing, alias);
  if (decided) {
    const current = championOf(model, alias);
    const left = isPromotion(decided.reason) ? decided.version : decided.holder;
    return current === left ? decided : { ...decided, current };
  }
  const by = registering.by ?? (await readRun(store, run)).by;
  const version = existing ?? (await addVersion(services, { ...registering, by }));
  return (
    decisionOn(await readModel(store, name), version, alias) ??
    promote(services, { name, version: String(version), alias, by })
  );
}
