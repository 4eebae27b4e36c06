// From one data set and its options to its spec.
import pMap from 'p-map';
import { augmenterFor } from '../../augmenters/index.js';
import { labelNames } from '../../augmenters/label-names/names.js';
import { tokensIn } from '../../augmenters/lambada/counts.js';
import { endpointsOf } from '../../augmenters/spec.js';
import type { Engine } from '../../base/device.js';
import { InputError } from '../../base/errors.js';
import type { BlobId } from '../../base/hash.js';
import { counted, formatCount } from '../../base/messages.js';
import type { Settings } from '../../base/settings.js';
import { areLong } from '../../data/boilerplate.js';
import { labelsIn, namesIn, type Example } from '../../data/example.js';
import { LIMITS } from '../../data/limits.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import { inputsOf } from '../../formats/output/path.js';
import { assertSafe, keyOf, located } from '../../llm/endpoint.js';
import { nameAndAlias, type Command, type RunSpec, type Sample } from '../../pipelines/spec.js';
import type { Store } from '../../store/store.js';
import type { Options } from '../options/index.js';
import { correctedFor, rejectedFor } from '../reviews.js';
import type { Services } from '../services.js';
import { givenTo, type Choices } from './choices.js';
import type { CommandPlanner } from './command.js';
import { estimateSeconds, estimateUse } from './estimate.js';
import type { DataInput } from './grid-file.js';
import { isEnglish } from './language.js';
import { resolveMethods } from './methods.js';
import { readNamedClasses } from './named-classes.js';
import { planSilence, saveSilence } from './off-topic.js';
import { augmentPlanner } from './plan-augment.js';
import { runPlanner } from './plan-run.js';
import { trainPlanner } from './plan-train.js';
import { isTaughtByNames, readFiles } from './read-files.js';
import { usableRegexes } from './regexes.js';
import { assertSameTask, reserveRows } from './reserved-rows.js';
import type { DrawnSample, Files } from './samples.js';

export const PLANNERS: Record<Command, CommandPlanner> = {
  augment: augmentPlanner,
  train: trainPlanner,
  run: runPlanner,
};

export interface Planner extends Services {
  note: (message: string) => void;
  /** The task of a named model, if it has a version. */
  taskOfModel: (name: string) => Promise<TaskName | undefined>;
  /**
   * Adds a named model's feedback to the files' rows. It returns the rows that may train but never be scored on, and the
   * largest share of the traffic that its fallback leaves room to think out of scope.
   */
  addFeedback: (
    name: string,
    task: TaskName,
    files: Files,
    classRows: Example[],
  ) => Promise<{ unscored?: Example[]; mostOutOfScope?: number }>;
  /** In a scheduled run: what the schedule has fixed, and the number of the version to come. */
  schedule?: { methods: Pick<RunSpec, 'models' | 'augmenters'>; firing: number };
}

function engineOf({ device, precision }: Options, settings: Settings): Engine {
  const provider = device ?? settings.device ?? 'cpu';
  if (provider === 'cpu') return { provider, precision: precision ?? 'int8' };
  if (precision === 'int8') throw new InputError('--precision int8 is for --device cpu');
  return { provider, precision: 'float32' };
}

/** Stores the parts of samples. Those that samples share are stored once. */
function sampleSaver(store: Store) {
  const saved = new Map<object, BlobId>();
  const save = async (rows?: object) => {
    if (rows && !saved.has(rows)) saved.set(rows, await store.putJson(rows));
    return rows && saved.get(rows);
  };
  return async ({ train, dev, test, unlabelled, ...sample }: DrawnSample): Promise<Sample> => ({
    ...sample,
    train: (await save(train))!,
    dev: await save(dev),
    test: await save(test),
    unlabelled: await save(unlabelled),
  });
}

export function assertCellCount(count: number, limit: number, of: string): void {
  if (count > limit)
    throw new InputError(`${of} has ${counted(count, 'cell')}, over the limit of ${formatCount(limit)}; split it`);
}

function checkSample(task: TaskName, rows: Example[], { augmenters }: Choices, options: Options): void {
  const { row, label } = TASKS[task].words;
  const sample = { rows, hasDev: options.dev !== undefined };
  const problems = [
    rows.length > LIMITS.trainingRows &&
      `${counted(rows.length, 'training row')} are over the limit of ${formatCount(LIMITS.trainingRows)}; draw fewer with --shots`,
    rows.every((each) => namesIn(each).length === 0) &&
      `No ${label} is among the ${counted(rows.length, row)} of a training sample; give more rows or --shots`,
    ...augmenters.flatMap((each) => augmenterFor(each.name, task).check?.(givenTo(each, options), sample) ?? []),
  ].filter(Boolean);
  if (problems.length > 0) throw new InputError([...new Set(problems)].join('\n'));
}

function isRefused(attempt: () => unknown): boolean {
  try {
    attempt();
    return false;
  } catch (error) {
    if (error instanceof InputError) return true;
    throw error;
  }
}

/** Reads the files, and sets apart the rows that a named model reserves. */
async function readData(
  command: CommandPlanner,
  { file, options }: DataInput,
  { note, taskOfModel, addFeedback }: Planner,
) {
  const { name, alias } = nameAndAlias(options.register ?? '');
  const registered = name ? await taskOfModel(name) : undefined;
  const rowless = file === undefined;
  const found = await readFiles(file, options, note, (task) => {
    if (registered && registered !== task) return `the model ${name} is not for ${task}`;
    if (rowless && !isTaughtByNames(task)) return 'names alone cannot teach entities';
    const choosing = () => command.choose(options, { task, rowless, named: true, english: true });
    return isRefused(choosing) ? `the options do not suit ${task}` : undefined;
  });
  const { task, files } = found;
  if (rowless && (options.shots ?? (files.test ? undefined : options.register)))
    throw new InputError('With names alone there is no row for --shots to draw, and --register needs --test.');
  assertSameTask(name, registered, task);
  const classes = await readNamedClasses(options.labelNames, file, found, note);
  const { unscored = [], mostOutOfScope = 1 } = name ? await addFeedback(name, task, files, classes.classRows) : {};
  classes.classRows = classes.classRows.concat(unscored);
  const silence = await planSilence(task, options, files);
  silence.assumed &&= Math.min(silence.assumed, mostOutOfScope);
  files.unlabelled = silence.unlabelled;
  const reserves = Boolean(name) && !files.test;
  if (reserves) Object.assign(files, reserveRows(name, files.train, note));
  return { ...found, ...classes, silence, reserves, register: name ? { name, alias } : undefined };
}

export async function planData(command: Command, input: DataInput, planner: Planner) {
  const { options } = input;
  const { store, note, schedule, settings } = planner;
  const own = PLANNERS[command];
  const engine = engineOf(options, settings);
  const data = await readData(own, input, planner);
  const { task, dataset, files, classRows } = data;
  const known = [...files.train, ...classRows];

  const rowless = input.file === undefined;
  const texts = (rowless ? classRows : files.train).map(({ text }) => text);
  const english = await isEnglish(rowless ? [...texts, ...(files.unlabelled ?? [])] : texts);
  const tokens = options.shots ? undefined : tokensIn(files.train);
  const facts = {
    task,
    english,
    long: areLong(files.train),
    rowless,
    tokens,
    named: labelNames(labelsIn(known), data.given).size > 0,
  };
  const choices = schedule ? { ...schedule.methods, notes: [] } : own.choose(options, facts);
  choices.notes.forEach(note);

  const cells = choices.models.length * choices.augmenters.length;
  assertCellCount(cells, LIMITS.sampleCells, 'Each sample of this grid');
  assertCellCount(cells * (options.shots?.length ?? 1) * (options.seeds ?? 1), LIMITS.gridCells, 'This grid');
  const unlabelled = choices.augmenters.some(({ name }) => augmenterFor(name, task).needsUnlabelled);
  const sampling = own.draw(task, files, options, { choosing: cells > 1, classRows, unlabelled });
  for (const { train } of [sampling.samples, sampling.final ?? []].flat()) checkSample(task, train, choices, options);

  const methods = schedule?.methods ?? (await resolveMethods(own, choices, options, facts, planner));
  for (const endpoint of endpointsOf(methods.augmenters)) {
    endpoint.url ||= located(endpoint, settings).url;
    assertSafe(endpoint, keyOf(endpoint, settings));
  }
  const draft = { task, ...methods, ...sampling };
  const { referee, ...arranged } = own.arrange(draft, options, files);
  const planned = { ...draft, ...arranged };

  const save = sampleSaver(store);
  const saveAny = async (list?: unknown[]) => (list?.length ? store.putJson(list) : undefined);
  const spec: RunSpec = {
    command,
    data: input.name,
    ...planned,
    samples: await pMap(planned.samples, save, { concurrency: 1 }),
    final: planned.final && (await save(planned.final)),
    ...(data.reserves && { scoredOn: 'reserved rows' }),
    target: options.targetAccuracy,
    ...(await saveSilence(data.silence, saveAny)),
    names: await store.putJson([...data.given]),
    ownUnlabelled: files.unlabelled && true,
    referee: await saveAny(referee),
    mentions: await saveAny(data.mentions),
    synonyms: await saveAny(data.synonyms),
    textColumns: await saveAny(dataset?.textColumns),
    regexes: await saveAny(dataset && (await usableRegexes(dataset, note))),
    rejected: await saveAny(await rejectedFor(store, known)),
    corrected: await saveAny(await correctedFor(store, known)),
    maxRequests: options.maxRequests,
    engine,
    register: data.register && { ...data.register, firing: schedule?.firing },
  };
  const inputs = inputsOf(dataset, options);
  return { spec, dataset, inputs, seconds: estimateSeconds(planned, options), use: estimateUse(planned, options) };
}
