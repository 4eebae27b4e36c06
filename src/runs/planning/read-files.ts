import { InputError } from '../../base/errors.js';
import { counted, place } from '../../base/messages.js';
import { USER, type Mention } from '../../data/example.js';
import type { Synonyms } from '../../data/glossary.js';
import { LIMITS } from '../../data/limits.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import { assertScopeFor, splitAllByScope } from '../../evaluation/out-of-scope.js';
import { assertUsable, checkDatasets } from '../../formats/check.js';
import { readDataset, readDatasets, type Dataset } from '../../formats/dataset.js';
import { readMentions } from '../../formats/mentions-file.js';
import { contentKey } from '../../formats/provenance.js';
import { readTextList } from '../../formats/texts.js';
import { typesIn } from '../../inference/tags.js';
import { PersonalValues } from '../../privacy/personal-values.js';
import { withStandIns } from '../../privacy/stand-ins.js';
import type { Options } from '../options/index.js';
import type { Files } from './samples.js';

const usersRows = ({ file: { rows, added } }: Dataset) =>
  added.size > 0 ? rows.filter(({ text }) => !added.has(contentKey(text))) : rows;

/** With no training file, the other files say which task it is. */
async function readHeldOut({
  dev,
  test,
  ...options
}: Options): Promise<{ train?: Dataset; dev?: Dataset; test?: Dataset }> {
  const tested = test === undefined ? undefined : await readDataset(test, options);
  return {
    test: tested,
    dev: dev === undefined ? undefined : await readDataset(dev, { ...options, task: tested?.task ?? options.task }),
  };
}

/** Entities cannot be learnt from their names. */
export const isTaughtByNames = (task: TaskName) => !TASKS[task].annotations.includes('spans');

/** Why a command cannot work on a task, if so. */
export type Obstacle = (task: TaskName) => string | undefined;

/** A file suggests its task. But a command that can work only on a simpler one, as `--model svm` can, gets that. */
async function readForTask(
  file: string | undefined,
  options: Options,
  note: (message: string) => void,
  obstacleTo?: Obstacle,
) {
  const read = (given: Options) => (file === undefined ? readHeldOut(given) : readDatasets(file, given));
  const found = await read(options);
  const task = (found.train ?? found.test ?? found.dev)?.task;
  const simpler = task && !options.task && TASKS[task].simpler;
  const obstacle = simpler && obstacleTo?.(task);
  if (!obstacle || obstacleTo!(simpler)) return found;
  note(`The task is ${simpler}, as ${obstacle}.`);
  return read({ ...options, task: simpler });
}

/** Reads and checks the files. Rows that Tenfold added earlier neither train nor are scored. */
export async function readFiles(
  file: string | undefined,
  options: Options,
  note: (message: string) => void,
  obstacleTo?: Obstacle,
): Promise<{ task: TaskName; dataset?: Dataset; files: Files; mentions?: Mention[]; synonyms?: Synonyms }> {
  const found = await readForTask(file, options, note, obstacleTo);
  assertScopeFor((found.train ?? found.test ?? found.dev)?.task ?? 'classification', options);
  const { datasets, outOfScope } = splitAllByScope(found, options.outOfScope, note);
  const { train, dev, test } = datasets;
  const task = (train ?? test ?? dev)?.task ?? options.task ?? 'classification';
  if (!train && !isTaughtByNames(task))
    throw new InputError(`Names alone cannot teach ${TASKS[task].words.task}; give a file of rows.`);
  const own = (dataset: Dataset) => {
    const rows = dataset.examples.filter(({ origin }) => origin === USER);
    const added = dataset.examples.length - rows.length;
    if (added > 0) note(`${place(dataset.path)}: left out ${counted(added, 'row')} that Tenfold added earlier.`);
    return rows;
  };
  const report = train
    ? checkDatasets({ train, dev, test })
    : { problems: [dev, test].flatMap((each) => each?.problems ?? []) };
  assertUsable(report);
  for (const sentence of train?.detected ?? []) note(sentence);
  for (const { severity, message } of report.problems) note(`${severity}: ${message}`);
  const files: Files = { train: train ? own(train) : [], dev: dev && own(dev), test: test && own(test) };
  if (train && files.train.length === 0)
    throw new InputError(`${place(train.path)}: every row was added by Tenfold; give your own rows`);
  if (options.unlabelled)
    files.unlabelled = await readTextList(options.unlabelled, { ...options, knownColumns: train?.textColumns });
  const hasEntities = TASKS[task].annotations.includes('spans');
  if (options.mentions && !hasEntities) throw new InputError('--mentions is for entities');
  const types = typesIn(files.train);
  const lookups = (train?.lookups ?? []).filter(({ type }) => types.includes(type));
  const given = options.mentions ? await readMentions(options.mentions, types, options, note) : [];
  const mentions = [...given, ...lookups].slice(0, LIMITS.mentions);

  // Rows that training leaves out give values away too. Those that Tenfold added hold only stand-ins.
  const personal = new PersonalValues([
    ...[train, dev, test].flatMap((dataset) => (dataset ? usersRows(dataset) : [])),
    ...(files.unlabelled ?? []).map((text) => ({ text })),
    ...mentions,
  ]);
  // They go into the model, which may be exported.
  const synonyms = [...((hasEntities && train?.synonyms) || [])].filter((pair) =>
    pair.every((text) => personal.blanked(text) === text),
  );
  return {
    task,
    dataset: train,
    files: { ...files, train: files.train.map((row) => personal.marked(row)), personal, outOfScope },
    mentions: mentions.length > 0 ? withStandIns(mentions, personal) : undefined,
    synonyms: synonyms.length > 0 ? synonyms : undefined,
  };
}
