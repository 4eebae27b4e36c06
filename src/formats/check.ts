import { sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { counted, formatCount, listed, place, quoted } from '../base/messages.js';
import { allNamesIn, namesIn, type Mention, type Span } from '../data/example.js';
import { LIMITS } from '../data/limits.js';
import { ProblemList, type Problem } from '../data/problems.js';
import { labelsOf, type Row } from '../data/row.js';
import { TASKS } from '../data/tasks/index.js';
import type { Count, TaskName } from '../data/tasks/task.js';
import { checkDuplicates, checkLengths, checkOverlap, checkSpelling, checkTrainingTexts } from './check-rows.js';
import { nameKey } from './codecs/column-names.js';
import type { Dataset } from './dataset.js';

export interface ShownRow {
  line: number;
  text: string;
  labels?: string[];
  mentions?: (Mention & Pick<Span, 'value' | 'role'>)[];
}

export interface DataSummary {
  path: string;
  format: string;
  task: TaskName;
  /** Rows read, whether or not training can use them. */
  examples: number;
  /** The examples that training gets. */
  usable: number;
  /** Classes, or entity types if the task is `ner`. */
  labels: number;
  /** Only where the file has spans. */
  mentions?: number;
  tokens?: number;
  /** The rows of each class, largest first. */
  classes: Count[];
  /** The mentions of each entity type, largest first. */
  types: Count[];
  detected: string[];
  /** A few rows, as they were understood. */
  sample: ShownRow[];
}

export interface CheckReport extends DataSummary {
  dev?: DataSummary;
  test?: DataSummary;
  /** Of all the files, errors first. */
  problems: Problem[];
}

const SHOWN_CHARACTERS = 200;
const SHOWN_MENTIONS = 6;
const SEVERITIES = ['error', 'warning', 'note'];

function tally<T>(items: readonly T[], namesOf: (item: T) => string[]): Count[] {
  const counts = new Map<string, number>();
  for (const item of items) for (const name of namesOf(item)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Array.from(counts, ([name, count]) => ({ name, count })).sort((a, b) => b.count - a.count);
}

/** The first, the middle and the last of the rows, of those with mentions if there are any. */
function sampleOf(all: readonly Row[]): ShownRow[] {
  const usable = all.filter(({ rejected }) => !rejected);
  const tagged = usable.filter(({ spans }) => spans?.length);
  const rows = tagged.length > 0 ? tagged : usable;
  const chosen = new Set([0, Math.floor(rows.length / 2), rows.length - 1].flatMap((i) => rows[i] ?? []));
  return Array.from(chosen, ({ line, text, labels, spans }) => ({
    line,
    text: text.slice(0, SHOWN_CHARACTERS),
    labels,
    mentions: spans
      ?.slice(0, SHOWN_MENTIONS)
      .map(({ start, end, type, value, role }) => ({ text: text.slice(start, end), type, value, role })),
  }));
}

function summarise({ path, format, task, examples, detected, outOfScope = [], file: { rows } }: Dataset): DataSummary {
  const { annotations } = TASKS[task];
  const classes = tally(rows, labelsOf).filter(({ name }) => !outOfScope.includes(name));
  const types = tally(rows, ({ spans = [] }) => spans.map(({ type }) => type));
  const tokens = sum(rows.map((row) => row.tokens?.length ?? 0));
  return {
    path,
    format,
    task,
    examples: rows.length,
    usable: examples.length,
    labels: { labels: classes, spans: types }[annotations[0]].length,
    ...((annotations.includes('spans') || types.length > 0) && { mentions: sum(types.map(({ count }) => count)) }),
    ...(tokens > 0 && { tokens }),
    classes,
    types,
    detected,
    sample: sampleOf(rows),
  };
}

/** From this many rows on, a file was misread if this share of them have a class of their own. */
const OWN_CLASSES = { rows: 8, share: 0.75 };

/** A table of classes and their descriptions is meant so, and `--task` vouches for a file with one example of each. */
function ownClasses({ task, examples, textColumns = [], file }: Dataset, counts: Count[]): string | undefined {
  const describes = textColumns.length === 1 && /^(name|description|definition)$/.test(nameKey(textColumns[0]));
  if (file.hasGivenTask || describes || examples.length < OWN_CLASSES.rows) return undefined;
  const single = new Set(counts.filter(({ count }) => count === 1).map(({ name }) => name));
  const own = examples.map(namesIn).filter((names) => names.length > 0 && names.every((name) => single.has(name)));
  if (own.length < examples.length * OWN_CLASSES.share) return undefined;
  const share = `${formatCount(own.length)} of ${counted(examples.length, 'row')}`;
  const found = `${share} have a ${TASKS[task].words.name[0]} of their own, such as ${quoted(own[0][0])}`;
  const advice = `check --format and --label-column, or add --task ${task} if there is one example of each`;
  return `${found}, so the file seems misread; ${advice}`;
}

function checkTrainable(dataset: Dataset, counts: Count[], problems: ProblemList): void {
  const { task, examples, problems: read, file } = dataset;
  const report = (severity: Problem['severity'], kind: string, message: string): void =>
    problems.add(severity, kind, {}, () => message);
  const several = read.find(({ kind }) => kind === 'multi-label')?.count ?? 0;
  if (several > file.rows.length / 2) {
    const share = `${formatCount(several)} of ${counted(file.rows.length, 'row')}`;
    return report(
      'error',
      'mostly-multi-label',
      `${share} have several labels, and classes have one; give --task multi-label`,
    );
  }
  if (examples.length === 0) return;
  if (counts.length > LIMITS.classes) {
    const found = `${formatCount(counts.length)} labels, over the limit of ${formatCount(LIMITS.classes)}`;
    return report('error', 'too-many-classes', `found ${found}; merge some, or check the column with --label-column`);
  }
  const misread = ownClasses(dataset, counts);
  if (misread) return report('error', 'own-classes', misread);
  for (const { severity, kind, message } of TASKS[task].checkCounts(counts, examples)) report(severity, kind, message);
}

function checkHeldOut(heldOut: Dataset, train: Dataset, known: Set<string>, problems: ProblemList): void {
  if (heldOut.task !== train.task) {
    const tasks = `this file is for ${heldOut.task}, but ${place(train.path)} is for ${train.task}`;
    return problems.add('error', 'task-mismatch', {}, () => `${tasks}; give files of one kind, or choose with --task`);
  }
  const names = [...new Set(heldOut.examples.flatMap(namesIn))];
  if (names.length === 1 && /^[-−]1(\.0)?$/.test(names[0])) {
    const cause = 'every label is -1, as in a test set whose labels are withheld';
    return problems.add(
      'error',
      'withheld-labels',
      {},
      () => `${cause}; score on a file that has them, such as the validation set`,
    );
  }
  if (names.length > 0 && !names.some((name) => known.has(name))) {
    const effect = `none of its labels (${listed(names, 5)}) occurs in ${place(train.path)}, so it can score nothing`;
    return problems.add('error', 'no-known-label', {}, () => `${effect}; check the file and --label-column`);
  }
  heldOut.examples.forEach((example, i) => {
    for (const name of allNamesIn(example).filter((candidate) => !known.has(candidate))) {
      const effect = `never occurs in ${place(train.path)}, so no model can predict it`;
      problems.add('warning', 'unseen-label', heldOut.file.rowOf[i], () => `the label ${quoted(name)} ${effect}`);
    }
  });
}

/** What was read, and what is wrong with it. It takes time in proportion to the text, and loads no model. */
export function checkDatasets({ train, dev, test }: { train: Dataset; dev?: Dataset; test?: Dataset }): CheckReport {
  const counts = tally(train.examples, namesIn);
  const all: Problem[] = [];
  const earlier: { dataset: Dataset; index: Map<string, number>; role: string }[] = [];
  for (const [role, dataset] of Object.entries({ train, dev, test })) {
    if (!dataset) continue;
    const problems = new ProblemList(dataset.path);
    if (dataset.examples.length === 0)
      problems.add('error', 'no-usable-row', {}, () => 'no row has both a text and one label or its spans');
    if (role === 'train') checkTrainable(dataset, counts, problems);
    else checkHeldOut(dataset, train, new Set(train.examples.flatMap(allNamesIn)), problems);
    for (const other of earlier)
      checkOverlap(dataset, other.dataset, other.index, `${other.role}-${role}-overlap`, problems);
    earlier.push({ dataset, role, index: checkDuplicates(dataset, problems) });
    checkSpelling(dataset, problems);
    checkLengths(dataset, problems);
    if (role === 'train') checkTrainingTexts(dataset, problems);
    all.push(...dataset.problems, ...problems.list());
  }
  return {
    ...summarise(train),
    ...(dev && { dev: summarise(dev) }),
    ...(test && { test: summarise(test) }),
    problems: all.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
  };
}

/** Throws one `InputError` that lists every error in the report. */
export function assertUsable({ problems }: Pick<CheckReport, 'problems'>): void {
  const errors = problems.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new InputError(errors.map(({ message }) => message).join('\n'));
}
