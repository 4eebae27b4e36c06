// A named model is a log of numbered events, each created only if its number is free. So every change is atomic and on
// record, and of two that race for a number exactly one gets it.
import pMap from 'p-map';
import { InputError } from '../base/errors.js';
import type { BlobId } from '../base/hash.js';
import { counted, listed, printable } from '../base/messages.js';
import { NAME, NAME_RULE } from '../base/option-types.js';
import type { TaskName } from '../data/tasks/task.js';
import { taskOf } from '../models/packed-model.js';
import type { Method } from '../pipelines/cells.js';
import { DEFAULT_ALIAS } from '../pipelines/spec.js';
import type { Planner } from '../runs/planning/plan-data.js';
import { nameIn, type RunRecord } from '../runs/records.js';
import type { Services } from '../runs/services.js';
import { storedSource } from '../runs/stored-model.js';
import { DamagedRecordError } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { feedbackAdder } from './feedback.js';

/** With fewer rows, a much worse version too often looks as good. */
export const FEWEST_COMPARISON_ROWS = 20;

export interface Version extends Method {
  version: number;
  task?: TaskName;
  run: string;
  /** The position of its data set in the run. */
  data: number;
  /** Of Tenfold. */
  release: string;
  packed: BlobId;
  /** The revisions of its pretrained parts, which keep any upload of them from `gc`. */
  pretrained: string[];
  findings: BlobId;
  /** The hashes of the texts that trained or chose it. */
  seen: BlobId;
  /** How often it met each class or entity type. Versions of release 0.3.0 have neither this nor `heldOut`. */
  taught?: BlobId;
  /** The test file or the reserved rows of its run. */
  heldOut?: BlobId;
  /** The labels whose rows taught it silence. */
  outOfScope?: BlobId;
}

/** The task's headline score, on rows that neither model saw. */
export interface Comparison {
  /** Set where the scores are those of the entities beside the labels. */
  of?: 'spanF1';
  rows: number;
  challenger: number;
  holder: number;
}

type Refusal =
  'worse' | 'conflicting labels' | 'lost labels' | 'untested labels' | 'too few rows' | 'no common rows' | 'overtaken';

export interface Decision {
  alias: string;
  version: number;
  /** The version that had the alias. */
  holder?: number;
  reason: 'first' | 'no worse' | 'forced' | 'rollback' | Refusal;
  contest?: Comparison;
  /** The holder's classes or entity types that the version has lost, or that no row tested. */
  missing?: string[];
  /** Where a run is registered again: the version that has the alias now, if that has moved since the decision. */
  current?: number;
}

export const isPromotion = (reason: Decision['reason']) => ['first', 'no worse', 'forced', 'rollback'].includes(reason);

type Change = ({ kind: 'version' } & Version) | ({ kind: 'promoted' | 'refused' } & Decision);
export type ModelEvent = Change & { at: string; by?: string };

export interface NamedModel {
  name: string;
  versions: (Version & { at: string; by?: string })[];
  /** The versions that each alias has had and could be rolled back to. The last has it now. */
  holders: Map<string, number[]>;
  events: ModelEvent[];
}

export function checkedName(name: string, what: string): string {
  if (new RegExp(`^${NAME}$`).test(name)) return name;
  throw new InputError(`${printable(name)} cannot be the name of ${what}; use ${NAME_RULE}`);
}

const eventKey = (name: string, number: number) => `models/${name}/${String(number).padStart(8, '0')}`;

/** It has no events if there is no such model. */
export async function readModel(store: Store, name: string): Promise<NamedModel> {
  const keys = await store.list(`models/${checkedName(name, 'a model')}`);
  const events = await pMap(keys, ({ key }) => store.getRef<ModelEvent>(key), READS);
  const model: NamedModel = { name, versions: [], holders: new Map(), events: [] };
  for (const [i, event] of events.entries()) {
    // An event that is lost would shift the history, so a gap in the numbers is damage too.
    if (!event || keys[i].key !== eventKey(name, i + 1)) throw new DamagedRecordError(eventKey(name, i + 1));
    model.events.push(event);
    if (event.kind === 'version') model.versions.push(event);
    if (event.kind !== 'promoted') continue;
    const before = model.holders.get(event.alias) ?? [];
    model.holders.set(event.alias, event.reason === 'rollback' ? before.slice(0, -1) : [...before, event.version]);
  }
  return model;
}

export async function findModel(store: Store, name: string): Promise<NamedModel> {
  const model = await readModel(store, name);
  if (model.events.length === 0) throw new InputError(`There is no model ${name}. See: tenfold models`);
  return model;
}

export async function listModels(store: Store): Promise<NamedModel[]> {
  return pMap(new Set((await store.list('models')).map(nameIn)), (name) => readModel(store, name), READS);
}

/** Before store format 4, a model's name gave its task. */
export const taskOfVersion = ({ task, model }: Version) => taskOf({ task, model: { name: model } });

/** Undefined until it has a version. */
export const taskOfModel = ({ versions }: NamedModel) => versions.slice(0, 1).map(taskOfVersion).at(0);

/** What planning needs: the services, and the tasks of named models. */
export const plannerFor = (services: Services, note: Planner['note'] = () => undefined): Planner => ({
  ...services,
  note,
  addFeedback: feedbackAdder(services.store, note),
  taskOfModel: async (name) => taskOfModel(await readModel(services.store, name)),
});

export const championOf = ({ holders }: NamedModel, alias: string) => holders.get(alias)?.at(-1);

/** The version with a number or an alias. */
export function versionAt(model: NamedModel, mark: string): Version {
  const number = /^\d+$/.test(mark) ? Number(mark) : championOf(model, mark);
  const found = model.versions.find(({ version }) => version === number);
  if (found) return found;
  throw new InputError(
    `${model.name} has no version or alias ${printable(mark)}. See: tenfold models show ${model.name}`,
  );
}

/** All that was decided about a version and an alias, the oldest first. */
export const decisionsAbout = ({ events }: NamedModel, version: number | undefined, alias: string) =>
  events.filter((event) => event.kind !== 'version').filter((each) => each.version === version && each.alias === alias);

/** Why a run's version did not get the alias, for as long as the version that kept it has it. */
export function standingRefusal(model: NamedModel, alias: string, run: string): string | undefined {
  const own = model.versions.findLast((each) => each.run === run);
  const refusal = decisionsAbout(model, own?.version, alias).findLast(({ kind }) => kind === 'refused');
  return refusal && refusal.holder === championOf(model, alias) ? describeDecision(model.name, refusal) : undefined;
}

/** What came of offering the model of one of a run's data sets to its alias. */
export async function decisionOn(store: Store, { id, specs }: RunRecord, data: number) {
  const { register } = specs[data];
  if (!register) return undefined;
  const model = await readModel(store, register.name);
  const own = model.versions.findLast((each) => each.run === id && each.data === data);
  const decision = decisionsAbout(model, own?.version, register.alias).at(0);
  return decision && { name: model.name, ...decision };
}

/** Adds the event that `decide` makes of the model as it is, and asks again if another got in first. */
export async function append<Made extends Change>(
  store: Store,
  name: string,
  by: string | undefined,
  decide: (model: NamedModel) => Made | undefined,
): Promise<Made | undefined> {
  for (;;) {
    const model = await readModel(store, name);
    const change = decide(model);
    if (
      !change ||
      (await store.createRef(eventKey(name, model.events.length + 1), { ...change, by, at: new Date().toISOString() }))
    ) {
      return change;
    }
  }
}

/** Gives the alias back to the version that had it before. */
export async function rollBack(store: Store, name: string, alias: string, by?: string): Promise<Decision> {
  const seen = versionAt(await findModel(store, name), alias).version;
  const decision = await append(store, name, by, (model) => {
    const version = model.holders.get(alias)?.at(-2);
    const holder = championOf(model, alias);
    if (holder !== seen)
      throw new InputError(`${name}@${alias} has just moved to version ${holder}. Nothing was rolled back.`);
    if (!version) throw new InputError(`${name}@${alias} has no earlier version to go back to.`);
    return { kind: 'promoted', alias, version, holder, reason: 'rollback' } as const;
  });
  return decision!;
}

/** Its feedback goes too. The latest event goes first, so that a deletion which is cut short leaves a sound log. */
export async function deleteModel(store: Store, name: string): Promise<void> {
  const keys = await store.list(`models/${checkedName(name, 'a model')}`);
  if (keys.length === 0) throw new InputError(`There is no model ${name}. See: tenfold models`);
  for (const prefix of ['feedback', 'traffic'])
    await pMap(await store.list(`${prefix}/${name}`), ({ key }) => store.delete(key), READS);
  for (const { key } of keys.reverse()) await store.delete(key);
}

export function describeDecision(name: string, decision: Decision): string {
  const { alias, version, holder, reason, contest, missing = [], current } = decision;
  const scores =
    contest && `${contest.challenger.toFixed(1)} against ${contest.holder.toFixed(1)} on ${contest.rows} rows`;
  const standing = contest && contest.challenger < contest.holder ? 'within chance of' : 'no worse than';
  const takes = `${name}@${alias} is now version ${version}`;
  const stays = `${name}@${alias} stays version ${holder}`;
  const bid = `tenfold models promote ${name}@${version}${alias === DEFAULT_ALIAS ? '' : ` --alias ${alias}`}`;
  const retry = `To compare them on other rows: ${bid} --test FILE`;
  if (current === version) return `${name}@${alias} is version ${version} already.`;
  if (current)
    return `This run is version ${version} already, and ${name}@${alias} stays version ${current}. To compare them again: ${bid}`;
  return {
    first: `${takes}.`,
    'no worse': `${takes}, which is ${standing} version ${holder}: ${scores}.`,
    forced: `${takes}, by force.`,
    rollback: `${takes} again, in place of version ${holder}.`,
    worse: `${stays}, as version ${version} is worse${contest?.of ? ' on entities' : ''}: ${scores}.`,
    'conflicting labels': `${stays}, which fails most of the new rows: it scores ${contest?.holder.toFixed(1)} on ${contest?.rows} of them, far below its usual score. Check that their labels have not slipped. If they are right: ${bid} --force`,
    'lost labels': `${stays}, as version ${version} has lost ${counted(missing.length, 'label')}: ${listed(missing)}. If you meant that: ${bid} --force`,
    'untested labels': `${stays}, as no row tests version ${version} on ${listed(missing)}. ${retry}`,
    'too few rows': `${stays}: only ${counted(contest?.rows ?? 0, 'row')} could compare it with version ${version}, and that takes ${FEWEST_COMPARISON_ROWS} different ones. ${retry}`,
    'no common rows': `${stays}: no rows that both it and version ${version} have not seen could compare them. ${retry}`,
    overtaken: `Version ${version} did not get ${name}@${alias}, which version ${holder} took meanwhile.`,
  }[reason];
}

export async function fromVersion(services: Services, { run, release, packed, findings }: Version) {
  return storedSource(services, packed, { run, version: release, findings: await services.store.getJson(findings) });
}
