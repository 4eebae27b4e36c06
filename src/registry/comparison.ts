// Whether a version may take an alias from its holder.
import { loadList } from '../augmenters/stored-rows.js';
import { claim, groupBy, range, sum } from '../base/collections.js';
import { allNamesIn, textKey, type Example, type Prediction } from '../data/example.js';
import { withoutLabels } from '../data/out-of-scope.js';
import { isListed } from '../data/review.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { score } from '../evaluation/scores.js';
import { openPredictor } from '../models/load.js';
import { releasing } from '../nn/program.js';
import type { RunSpec } from '../pipelines/spec.js';
import { loadRecord } from '../runs/records.js';
import type { Findings } from '../runs/report/report.js';
import type { Services } from '../runs/services.js';
import type { Store } from '../store/store.js';
import { blankedHash } from './feedback.js';
import { FEWEST_COMPARISON_ROWS, fromVersion, type Comparison, type Decision, type Version } from './named-models.js';

/** One-sided: a version that is as good as the holder falls this many standard errors behind once in 20 times. */
const NOISE = 1.645;
/** No version falls further behind than this and wins, however few the rows. */
const MOST_POINTS = 5;
/** A loss this small does not count, however many the rows. */
const LEAST_POINTS = 0.5;
const JACKKNIFE_BLOCKS = 40;
/** The old rows alone, or the new rows alone, say nothing if they are fewer. */
const FEWEST_PART_ROWS = 5;

export interface Contender {
  /** Each class or entity type that it knows, with how often it met it in training. */
  taught: Map<string, number>;
  /** The labels whose rows taught it silence. */
  outOfScope?: string[];
  heldOut: Example[];
  /** Its headline score when it was trained. */
  score?: number;
  saw(text: string): boolean;
  /** Its likeliest answers, whether or not it would give them. */
  predict(rows: Example[]): Promise<Prediction[]>;
}

export type Verdict = Pick<Decision, 'reason' | 'contest' | 'missing'>;

/**
 * The rows that either version held out, each text once. Where they disagree on a text, the holder's labels stand, so
 * that a file whose labels have slipped does not judge itself. A class that is new to the holder is the exception.
 */
function pooledRows(challenger: Contender, holder: Contender): Example[] {
  const novel = challenger.heldOut.filter((row) => allNamesIn(row).some((name) => !holder.taught.has(name)));
  const taken = new Set<string>();
  return [...novel, ...holder.heldOut, ...challenger.heldOut].filter(({ text }) => claim(taken, textKey(text)));
}

/** The holder's classes that no row has, if they made up most of what it learned. */
function uncovered({ taught }: Contender, rows: Example[]): string[] {
  const covered = new Set(rows.flatMap(allNamesIn));
  const missing = [...taught.keys()].filter((name) => !covered.has(name));
  return 2 * sum(missing.map((name) => taught.get(name)!)) > sum(taught.values()) ? missing : [];
}

interface Answered {
  row: Example;
  challenger: Prediction;
  holder: Prediction;
}

/** The task's headline score, or else that of the entities beside its labels. */
interface Measure {
  task: TaskName;
  of?: Comparison['of'];
}

function contestOn({ task, of }: Measure, answers: Answered[]): Comparison {
  const rows = answers.map(({ row }) => row);
  const scoreOf = (side: 'challenger' | 'holder') =>
    score(
      task,
      rows,
      answers.map((answer) => answer[side]),
    )[of ?? TASKS[task].headline] ?? 0;
  return { rows: rows.length, challenger: scoreOf('challenger'), holder: scoreOf('holder'), ...(of && { of }) };
}

const lossIn = ({ challenger, holder }: Comparison) => holder - challenger;

/** How many points chance could cost an equal version, by a jackknife over blocks of rows. */
function noiseIn(measure: Measure, answers: Answered[]): number {
  const blocks = Math.min(JACKKNIFE_BLOCKS, answers.length);
  const losses = range(blocks).map((block) =>
    lossIn(
      contestOn(
        measure,
        answers.filter((_, i) => i % blocks !== block),
      ),
    ),
  );
  const mean = sum(losses) / blocks;
  return NOISE * Math.sqrt(((blocks - 1) / blocks) * sum(losses.map((loss) => (loss - mean) ** 2)));
}

function isWorse(measure: Measure, answers: Answered[], mostPoints: number): boolean {
  // Rounded, since two rows of 40 must come to 5 points exactly.
  const loss = Number(lossIn(contestOn(measure, answers)).toFixed(6));
  return loss > LEAST_POINTS && (loss > mostPoints || loss > noiseIn(measure, answers));
}

/**
 * Whether the holder fails most of the new rows, and does not half as well as on its own, beyond chance. A holder that is
 * merely weak does as badly on both.
 */
function isContradicted({ rows, holder: onNew }: Comparison, usual: number): boolean {
  const noise = 2 * NOISE * Math.sqrt((usual * (100 - usual)) / rows);
  return onNew < usual / 2 && usual - onNew > noise;
}

/** New rows can outvote the holder's, so each part is also heard alone. `shared` are the answers on the holder's classes. */
function objection(measures: Measure[], holder: Contender, shared: Answered[], mayLose: number): Verdict | undefined {
  const heldOut = new Set(holder.heldOut);
  const old = shared.filter(({ row }) => heldOut.has(row));
  const added = shared.filter(({ row }) => !heldOut.has(row) && allNamesIn(row).length > 0);
  const hasOld = old.length >= FEWEST_PART_ROWS;
  for (const measure of measures) {
    const onOld = hasOld ? contestOn(measure, old) : undefined;
    const usual = onOld?.holder ?? (measure.of ? undefined : holder.score);
    const onAdded = added.length >= FEWEST_PART_ROWS && contestOn(measure, added);
    if (usual && onAdded && isContradicted(onAdded, usual)) return { reason: 'conflicting labels', contest: onAdded };
    if (onOld && lossIn(onOld) > mayLose && isWorse(measure, old, Infinity)) return { reason: 'worse', contest: onOld };
  }
  return undefined;
}

/** A class of the holder's that the challenger meets with silence is not lost, and its rows score neither. */
function withoutClasses(holder: Contender, labels: string[]): Contender {
  const taught = new Map([...holder.taught].filter(([name]) => !labels.includes(name)));
  return { ...holder, taught, heldOut: holder.heldOut.flatMap((row) => withoutLabels(row, labels) ?? []) };
}

/** `given` are rows to compare on, in place of those that the versions held out. */
export async function decide(
  task: TaskName,
  challenger: Contender,
  champion: Contender,
  given?: Example[],
): Promise<Verdict> {
  const { outOfScope = [] } = challenger;
  const holder = withoutClasses(champion, outOfScope);
  const lost = [...holder.taught.keys()].filter((name) => !challenger.taught.has(name));
  if (lost.length > 0) return { reason: 'lost labels', missing: lost };
  const inScope = given?.flatMap((row) => withoutLabels(row, outOfScope) ?? []);
  const rows = (inScope ?? pooledRows(challenger, holder)).filter(
    ({ text }) => !challenger.saw(text) && !holder.saw(text),
  );
  if (rows.length === 0) return { reason: 'no common rows' };

  const challengers = await challenger.predict(rows);
  const holders = await holder.predict(rows);
  const answers = rows.map((row, i) => ({ row, challenger: challengers[i], holder: holders[i] }));
  const contest = contestOn({ task }, answers);
  // The holder fails on every row of a new class, which could hide any loss on its own classes.
  const shared = answers.filter(({ row }) => allNamesIn(row).every((name) => holder.taught.has(name)));
  const distinct = groupBy(shared, ({ row }) => textKey(row.text)).size;
  if (distinct < FEWEST_COMPARISON_ROWS)
    return { reason: 'too few rows', contest: distinct > 0 ? contestOn({ task }, shared) : undefined };
  const missing = uncovered(holder, rows);
  if (missing.length > 0) return { reason: 'untested labels', contest, missing };
  const hasSpanF1 = score(task, rows, holders).spanF1 !== undefined;
  const measures: Measure[] = hasSpanF1 ? [{ task }, { task, of: 'spanF1' }] : [{ task }];
  // New classes always cost the others a little.
  const hasNewClasses = shared.length < answers.length;
  const objected = !given && objection(measures, holder, shared, hasNewClasses ? MOST_POINTS : 0);
  if (objected) return objected;
  for (const measure of measures) {
    if (isWorse(measure, answers, MOST_POINTS)) return { reason: 'worse', contest: contestOn(measure, answers) };
    const onShared = contestOn(measure, shared);
    if (hasNewClasses && lossIn(onShared) > MOST_POINTS + noiseIn(measure, shared) / 2)
      return { reason: 'worse', contest: onShared };
  }
  return { reason: 'no worse', contest };
}

// What a version keeps of its run, so that it can defend an alias after the run is deleted.

async function factsOf(store: Store, { final, samples, scoredOn }: RunSpec) {
  const { train, dev, unlabelled } = final!;
  const rows = await store.getJson<Example[]>(train);
  const texts = [...rows, ...(dev ? await store.getJson<Example[]>(dev) : [])].map(({ text }) => text);
  return {
    seen: texts.concat(unlabelled ? await store.getJson<string[]>(unlabelled) : []).map(blankedHash),
    taught: Array.from(groupBy(rows.flatMap(allNamesIn), String), ([name, { length }]) => [name, length] as const),
    heldOut: scoredOn === 'test file' || scoredOn === 'reserved rows' ? samples[0].test : undefined,
  };
}

export async function keepForComparisons(
  store: Store,
  spec: RunSpec,
): Promise<Pick<Version, 'seen' | 'taught' | 'heldOut' | 'outOfScope'>> {
  const { seen, taught, heldOut } = await factsOf(store, spec);
  return {
    seen: await store.putJson(seen),
    taught: await store.putJson(taught),
    heldOut,
    outOfScope: spec.outOfScope?.labels,
  };
}

export async function contenderOf(services: Services, version: Version): Promise<Contender> {
  const { store } = services;
  const open = async () => openPredictor({ ...(await fromVersion(services, version)), calibration: undefined });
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
    outOfScope: await loadList<string>(store, version.outOfScope),
    heldOut: await loadList<Example>(store, heldOut),
    saw: (text) => (taught ? seen.has(blankedHash(text)) : isListed(seen, text)),
    predict: async (rows) => releasing(await open(), (model): Promise<Prediction[]> => model.predict(rows)),
  };
}
