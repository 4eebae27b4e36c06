// `train` for rows that a program holds. It is the command's pipeline, in this process and on a store in memory.
import { InputError } from '../base/errors.js';
import { readSettings, withTypedKeys, type Settings } from '../base/settings.js';
import type { TaskName } from '../data/tasks/task.js';
import type { Estimate } from '../evaluation/estimate.js';
import { inCodePoints } from '../formats/answer.js';
import { withFilesInMemory } from '../formats/in-memory.js';
import type { LabelName } from '../formats/label-names-file.js';
import type { Predictor } from '../inference/model-types.js';
import { openPredictor } from '../models/load.js';
import { plannerFor } from '../registry/named-models.js';
import { checkedOptions, type Options } from '../runs/options/index.js';
import { planRun } from '../runs/planning/plan.js';
import { headlineLines } from '../runs/report/headline.js';
import type { Findings } from '../runs/report/report.js';
import { assertWithinCap, capNote } from '../runs/request-cap.js';
import { servicesFor, type Services } from '../runs/services.js';
import { fromRun } from '../runs/stored-model.js';
import { memoryBackend } from '../store/memory-backend.js';
import { Store } from '../store/store.js';
import type { Observer } from './events.js';
import { exportStored, type ModelOptions } from './models.js';
import { providePretrained } from './pretrained.js';

/** A text with a class, with several labels, with entities, or with a class and entities. */
export interface TrainRow {
  text: string;
  label?: string;
  labels?: readonly string[];
  /** `text.slice(start, end)` is the mention. */
  spans?: readonly { start: number; end: number; type: string; role?: string; value?: string }[];
}

/** The options of the command that make sense without a store. */
type Shared = 'effort' | 'model' | 'augmenter' | 'encoder' | 'seed' | 'targetAccuracy' | 'device' | 'precision';
type OfLargeModels = 'generatorModel' | 'judge' | 'judgeModel' | 'perClass' | 'maxRequests';

export interface TrainOptions<OutOfScope extends string = string>
  extends Pick<Options, Shared | OfLargeModels>, Omit<Observer, 'started'> {
  /** `PROVIDER:MODEL`, an address, a local model, a file, or the rows that a large model wrote. */
  generator?: string | readonly TrainRow[];
  /** Rows that calibrate the model, and rows that score it. Without either, folds of the training rows do both. */
  dev?: readonly TrainRow[];
  test?: readonly TrainRow[];
  unlabelled?: readonly string[];
  /** The label of the rows that should get no answer. */
  outOfScope?: OutOfScope;
  offTopic?: readonly string[];
  /** What each label means, in a few words or in a sentence. */
  labelNames?: Record<string, string | LabelName>;
  settings?: Settings;
}

type ItemOf<List> = List extends readonly (infer Item)[] ? Item : never;
type FieldOf<Row, Key extends string> = Row extends unknown ? Row[Key & keyof Row] : never;
type LabelOf<Row> = string & (FieldOf<Row, 'label'> | ItemOf<FieldOf<Row, 'labels'>>);
type TypeOf<Row> = string & FieldOf<ItemOf<FieldOf<Row, 'spans'>>, 'type'>;
type Has<Row, Key extends string> = Row extends Record<Key, unknown> ? true : never;

/** As `taskOf` finds it. Rows whose fields are all optional may be of any task. */
type TaskOf<Row> =
  true extends Has<Row, 'labels'>
    ? 'multi-label'
    : true extends Has<Row, 'label'>
      ? [TypeOf<Row>] extends [never]
        ? 'classification'
        : 'joint'
      : true extends Has<Row, 'spans'>
        ? 'ner'
        : TaskName;

export type TrainedModel<
  Task extends TaskName = TaskName,
  Label extends string = string,
  Type extends string = string,
> = Task extends unknown
  ? Predictor<Task, Label, Type> &
      Pick<Findings, 'trust' | 'newRows'> & {
        /** Accuracy, or the headline score of another task, on rows that it did not learn from. */
        score: Estimate;
        /** What the command prints: how good it is, where it fails, and what to do next. */
        summary: string;
        /** Writes an export, which `loadModel` reads, and returns the names in it. */
        save(folder: string, options?: Pick<ModelOptions, 'small' | 'precision' | 'force'>): Promise<string[]>;
      }
  : never;

function taskOf(rows: readonly TrainRow[]): TaskName {
  if (rows.some(({ labels }) => labels)) return 'multi-label';
  if (rows.every(({ label }) => label === undefined)) return 'ner';
  return rows.some(({ spans }) => spans?.length) ? 'joint' : 'classification';
}

/** As a file has them. Each span gets its text, so that nothing about its offsets is left to guess. */
function recordsOf(rows: readonly TrainRow[], name: string): object[] {
  if (!(rows instanceof Object && 'map' in rows) || rows.length === 0)
    throw new InputError(`${name} must be an array with at least one row, such as { text, label }.`);
  return rows.map((row, i) => {
    if (typeof (row as Partial<TrainRow> | null)?.text !== 'string')
      throw new InputError(`${name}:${i + 1}: this row needs a text, as in { text, label }`);
    const { text, label, labels, spans } = row;
    if (spans?.some(({ start, end }) => !(start >= 0 && start < end && end <= text.length)))
      throw new InputError(`${name}:${i + 1}: a span needs a start and a later end, both within its text`);
    const marked = spans?.map((span) => ({ ...span, text: text.slice(span.start, span.end) }));
    return inCodePoints({ text, label, labels: labels?.slice(), spans: marked });
  });
}

/** The options that hold data, as files in memory, and the options with the names of those in their place. */
function asFiles(rows: readonly TrainRow[], given: Omit<TrainOptions, keyof Observer | 'settings'>) {
  const files: Record<string, object> = { rows: recordsOf(rows, 'rows') };
  if ('register' in given)
    throw new InputError('register needs a store, so use new Tenfold().train(FILE, { register }).');
  const options: Record<string, unknown> = { ...given, task: taskOf(rows) };
  function hold<Value extends object>(
    key: keyof typeof given,
    value: Value | string | undefined,
    asFile: (value: Value, name: string) => object,
  ) {
    if (typeof value !== 'object') return;
    const name = `options.${key}`;
    files[name] = asFile(value, name);
    options[key] = name;
  }
  for (const key of ['generator', 'dev', 'test'] as const) hold(key, given[key], recordsOf);
  for (const key of ['unlabelled', 'offTopic'] as const)
    hold(key, given[key], (texts) => texts.map((text) => ({ text })));
  hold('labelNames', given.labelNames, (names) => names);
  return { files, options: checkedOptions('train', options) };
}

/** Returns the id of the finished run. */
async function runInMemory(services: Services, { files, options }: ReturnType<typeof asFiles>, observer: Observer) {
  const { localRunner, runLocally, stepsInProcess } = await import('../activities/local-runner.js');
  const planner = plannerFor(services, observer.note);
  const plan = await withFilesInMemory(files, () => planRun('train', 'rows', options, planner));
  const { record } = plan;
  assertWithinCap(plan);
  await providePretrained(services, record.specs, observer);
  const steps = stepsInProcess(services, (progress) => {
    observer.signal?.throwIfAborted();
    observer.progress?.(progress);
  });
  await runLocally(services, record, localRunner(services, steps.execute)).finally(steps.release);
  const capped = await capNote(services.store, record);
  if (capped) observer.note?.(capped);
  return record.id;
}

/** Trains one model by the best recipe for the rows. It writes nothing but the downloads of pretrained models. */
export async function train<const Row extends TrainRow, const OutOfScope extends string = never>(
  rows: readonly Row[],
  options?: TrainOptions<OutOfScope>,
): Promise<TrainedModel<TaskOf<Row>, Exclude<LabelOf<Row>, OutOfScope>, TypeOf<Row>>>;
export async function train(rows: readonly TrainRow[], all: TrainOptions = {}): Promise<TrainedModel> {
  const { note, progress, signal, settings = readSettings(process.env), ...given } = all;
  signal?.throwIfAborted();
  const inputs = asFiles(rows, given);
  const alone = { ...withTypedKeys(settings, inputs.options), store: undefined, temporalAddress: undefined };
  const services = servicesFor(alone, new Store(memoryBackend()));
  const source = await fromRun(services, await runInMemory(services, inputs, { note, progress, signal }));
  const { findings } = source.origin;
  const predictor = await openPredictor(source);
  return {
    ...predictor,
    score: findings.score!,
    trust: findings.trust,
    newRows: findings.newRows,
    summary: headlineLines(findings).join('\n'),
    save: (folder: string, options = {}) => exportStored(services, source, folder, options, { note }),
  };
}
