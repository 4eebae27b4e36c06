// From one data set and its options to its spec.
import { resolve } from 'node:path';
import { augmenterFor } from '../augmenters/index.js';
import { labelNames } from '../augmenters/label-names/names.js';
import { tokensIn } from '../augmenters/lambada/counts.js';
import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { labelsIn, type Example } from '../data/example.js';
import { inputsOf } from '../data/output-path.js';
import { drawShots, seenInTrain } from '../data/splits.js';
import { planOutput } from '../data/write-augmented.js';
import { assertSafe, roleOf } from '../endpoints/chat.js';
import { MODELS } from '../models/index.js';
import type { Options } from '../options/index.js';
import type { Engine } from '../spec/engine.js';
import type { Command, TaskName } from '../spec/names.js';
import { endpointsOf, type BlobId, type RunSpec, type Sample } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import { assertSameTask, DEFAULT_ALIAS, readModel } from '../tracking/named-models.js';
import { correctedFor, rejectedFor } from '../tracking/reviews.js';
import type { ScheduleRecord } from '../tracking/schedules.js';
import { checkGridSize, checkSamples } from './check-sizes.js';
import { choose } from './choices.js';
import { estimateSeconds, estimateUse } from './estimate.js';
import { withFoldMethods } from './fold-methods.js';
import type { DataInput } from './grid-file.js';
import { isEnglish } from './language.js';
import { resolveMethods, studentOf } from './methods.js';
import { readNamedClasses } from './named-classes.js';
import { offTopicFor } from './off-topic.js';
import { readFiles } from './read-files.js';
import { reserveRows } from './reserved-rows.js';
import { drawSamples, type DrawnSample, type Parts } from './samples.js';
import type { Services } from './services.js';

/** The most rows of a class that train the classifier which measures label fidelity. */
const REFEREE_ROWS = 100;

export interface Planner extends Services {
  note: (message: string) => void;
  /** In a firing: what the schedule has fixed. */
  schedule?: { methods: ScheduleRecord['methods']; firing: number };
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

/** Real rows that no sample has in full, and that are not test rows. */
function refereeRows(task: TaskName, { train, test }: Parts, { shots }: Options): Example[] | undefined {
  if (!test || !shots) return undefined;
  const seen = seenInTrain(test, train);
  return drawShots(
    train.filter((_, i) => !seen[i]),
    task,
    REFEREE_ROWS,
    0,
  ).train;
}

export async function planData(command: Command, { name, file, options }: DataInput, planner: Planner) {
  const { store, note, schedule } = planner;
  const engine = engineOf(options, planner.settings);
  const rowless = file === undefined;
  const [named, alias = DEFAULT_ALIAS] = options.register?.split('@') ?? [];
  const register = named ? await readModel(store, named) : undefined;
  const demands = { command, options, rowless, register, methods: schedule?.methods };
  const { task, dataset, files, mentions, synonyms } = await readFiles(file, options, note, demands);
  if (rowless && (options.shots ?? (files.test ? undefined : options.register)))
    throw new InputError('With names alone there is no row for --shots to draw, and --register needs --test.');
  const offTopic = await offTopicFor(task, options, files.test);
  if (register) assertSameTask(register, task);
  const reserves = named && !files.test;
  if (reserves) Object.assign(files, reserveRows(named, files.train, note));
  const inputs = inputsOf(dataset, options);
  const rules = { inputs, force: options.force, cache: planner.settings.cache };
  const output = command === 'augment' ? resolve(await planOutput(dataset!, options.output, rules)) : undefined;
  const { given, classRows } = await readNamedClasses(options.labelNames, file, { task, files, dataset }, note);
  const labels = labelsIn([...files.train, ...classRows]);
  const english = await isEnglish(
    rowless ? [...classRows.map(({ text }) => text), ...(files.unlabelled ?? [])] : files.train.map(({ text }) => text),
  );
  const choices = schedule
    ? { ...schedule.methods, notes: [] }
    : choose(command, options, {
        task,
        english,
        rowless,
        tokens: options.shots ? undefined : tokensIn(files.train),
        named: labelNames(labels, given).size > 0,
      });
  choices.notes.forEach(note);
  checkGridSize(choices, options);
  const {
    samples: drawn,
    final,
    ...sources
  } = drawSamples(command, task, files, options, {
    choosing: choices.models.length * choices.augmenters.length > 1,
    classRows: command === 'run' ? classRows : [],
    unlabelled: choices.augmenters.some(({ name }) => augmenterFor(name, task).needsUnlabelled),
  });
  checkSamples(task, final ? [...drawn, final] : drawn, choices, options);

  const methods = schedule?.methods ?? (await resolveMethods(command, choices, options, { task, english }, planner));
  for (const endpoint of endpointsOf(methods.augmenters))
    assertSafe(endpoint, planner.settings[`${roleOf(endpoint)}Key`]);
  const rejected = await rejectedFor(store, files.train);
  const corrected = await correctedFor(store, files.train);
  const save = sampleSaver(store);
  const student = command === 'run' ? studentOf(task, methods, options) : undefined;
  const planned = drawn.map((sample) => withFoldMethods({ command, task, ...methods, student }, sample, options));
  const samples = [] as Sample[];
  for (const sample of planned) samples.push(await save(sample));
  const referee = MODELS.svm.tasks.includes(task) ? refereeRows(task, files, options) : undefined;
  const spec: RunSpec = {
    command,
    data: name,
    task,
    samples,
    ...sources,
    ...(reserves && { scoredOn: 'reserved rows' }),
    ...methods,
    final: final && (await save(final)),
    student,
    target: options.targetAccuracy,
    offTopic: offTopic && (await store.putJson(offTopic)),
    names: await store.putJson([...given]),
    ownUnlabelled: files.unlabelled && true,
    referee: referee && (await store.putJson(referee)),
    mentions: mentions && (await store.putJson(mentions)),
    synonyms: synonyms && (await store.putJson(synonyms)),
    rejected: rejected.length > 0 ? await store.putJson(rejected) : undefined,
    corrected: corrected.length > 0 ? await store.putJson(corrected) : undefined,
    engine,
    register: named ? { name: named, alias, firing: schedule?.firing } : undefined,
  };
  const seconds = estimateSeconds(spec, { samples: planned, final }, options);
  return { spec, dataset, inputs, output, seconds, use: estimateUse(spec, planned, options) };
}
