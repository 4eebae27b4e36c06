// New versions of named models, and the contest for an alias.
import { InputError } from '../base/errors.js';
import type { Example } from '../data/example.js';
import { score, type Prediction } from '../evaluation/scores.js';
import { unpackModel } from '../models/packed-model.js';
import { releasing } from '../nn/program.js';
import type { Services } from '../planning/services.js';
import { MODELS } from '../spec/models.js';
import { membersOf, type BlobId } from '../spec/run-spec.js';
import {
  append,
  assertSameTask,
  findModel,
  holderOf,
  isPromotion,
  readModel,
  versionAt,
  type Contest,
  type Decision,
  type NamedModel,
  type Version,
} from '../tracking/named-models.js';
import { findingsIn, type RunReport } from '../tracking/report.js';
import { textHash } from '../tracking/reviews.js';
import { loadRecord, readRun } from '../tracking/runs.js';
import { predictorOf } from './predictor.js';
import { fromVersion } from './source.js';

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
function decisionOn({ events }: NamedModel, version: number, alias: string): Decision | undefined {
  return events.findLast(
    (each): each is typeof each & Decision =>
      each.kind !== 'version' && each.version === version && each.alias === alias,
  );
}

/** The rows that the run of a version held out, if that run is still stored. */
async function heldOut({ store }: Services, { run, data }: Version): Promise<Example[]> {
  const spec = (await loadRecord(store, run))?.specs[data];
  const isFixed = spec?.scoredOn === 'test file' || spec?.scoredOn === 'reserved rows';
  return isFixed ? store.getJson<Example[]>(spec.samples[0].test!) : [];
}

async function scoreOf(services: Services, version: Version, rows: Example[]): Promise<number> {
  const predicted = await releasing(await predictorOf(await fromVersion(services, version)), async (model) =>
    (await model.predict(rows)).map((each): Prediction => ('spans' in each ? each.spans : (each.label ?? ''))),
  );
  const { task } = MODELS[version.model];
  return score(task, rows, predicted)[task === 'ner' ? 'f1' : 'accuracy'];
}

async function hold(
  services: Services,
  challenger: Version,
  holder: Version,
  given?: Example[],
): Promise<Contest | undefined> {
  const lists = await Promise.all([challenger, holder].map(({ seen }) => services.store.getJson<string[]>(seen)));
  const seen = new Set(lists.flat());
  const unseen = (rows: Example[]) => rows.filter(({ text }) => !seen.has(textHash(text)));
  let rows = unseen(given ?? (await heldOut(services, challenger)));
  if (rows.length === 0 && !given) rows = unseen(await heldOut(services, holder));
  if (rows.length === 0) return undefined;
  return {
    rows: rows.length,
    challenger: await scoreOf(services, challenger, rows),
    holder: await scoreOf(services, holder, rows),
  };
}

export interface Bid {
  name: string;
  version: string;
  alias: string;
  force?: boolean;
  /** Rows to compare on, in place of those that the runs held out. */
  rows?: Example[];
  by?: string;
}

/** Gives a version the alias if it is no worse than the holder, and if that is still the holder. Either way it is recorded. */
export async function promote(services: Services, { name, alias, force, rows, by, ...bid }: Bid): Promise<Decision> {
  const model = await findModel(services.store, name);
  const [challenger, holder] = [versionAt(model, bid.version), holderOf(model, alias)];
  const { version } = challenger;
  if (holder === version) throw new InputError(`${name}@${alias} is version ${version} already.`);
  const contest = holder && !force ? await hold(services, challenger, versionAt(model, alias), rows) : undefined;
  const fairly = !contest ? 'no common rows' : contest.challenger >= contest.holder ? 'no worse' : 'worse';
  const decision = await append(services.store, name, by, (latest) => {
    const now = holderOf(latest, alias);
    const reason = now !== holder ? 'overtaken' : !holder ? 'first' : force ? 'forced' : fairly;
    const kind = isPromotion(reason) ? 'promoted' : 'refused';
    return { kind, alias, version, holder: now, reason, contest } as const;
  });
  return decision!;
}

/** Makes a run's model a version, and lets it bid for the alias. Doing so again changes nothing. */
export async function registerRun(
  services: Services,
  { name, alias, run, data, model: packed, report, ...rest }: Registering,
): Promise<Decision> {
  const { store } = services;
  const { version: release, specs, by: starter } = await readRun(store, run);
  const by = rest.by ?? starter;
  const { train, dev, unlabelled } = specs[data].final!;
  const findings = findingsIn(await store.getJson<RunReport>(report))[data];
  const texts = unlabelled ? await store.getJson<string[]>(unlabelled) : [];
  for (const rows of [train, dev])
    for (const { text } of rows ? await store.getJson<Example[]>(rows) : []) texts.push(text);
  const facts = {
    ...findings.best,
    run,
    data,
    release,
    packed,
    pretrained: membersOf(unpackModel(await store.get(packed)).model).flatMap(
      ({ encoder, vectors }) => (vectors ?? encoder)?.revision ?? [],
    ),
    findings: await store.putJson(findings),
    seen: await store.putJson(texts.map(textHash)),
  };
  await append(store, name, by, (model) => {
    assertSameTask(model, findings.task);
    return versionOfRun(model, run, data)
      ? undefined
      : ({ kind: 'version', version: model.versions.length + 1, ...facts } as const);
  });
  const model = await readModel(store, name);
  const { version } = versionOfRun(model, run, data)!;
  return decisionOn(model, version, alias) ?? promote(services, { name, version: String(version), alias, by });
}
