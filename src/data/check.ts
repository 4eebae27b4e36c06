import { sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { checkDuplicates, checkOverlap, checkSpelling, checkTexts } from './check-rows.js';
import type { Dataset } from './dataset.js';
import { namesIn, type Task } from './example.js';
import { LIMITS, formatCount } from './limits.js';
import { listed, quoted } from './printable.js';
import { Findings, counted, place, type Problem } from './problems.js';
import { labelsOf } from './training-examples.js';

export interface Count {
  name: string;
  count: number;
}

export interface Summary {
  path: string;
  format: string;
  task: Task;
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
}

export interface CheckReport extends Summary {
  dev?: Summary;
  test?: Summary;
  /** Of all the files, errors first. */
  problems: Problem[];
}

/** The largest class has this many times the rows of the smallest before it is worth a remark. */
const IMBALANCE = 10;
const SEVERITIES = ['error', 'warning', 'note'];

function tally<T>(items: readonly T[], namesOf: (item: T) => string[]): Count[] {
  const counts = new Map<string, number>();
  for (const item of items) for (const name of namesOf(item)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Array.from(counts, ([name, count]) => ({ name, count })).sort((a, b) => b.count - a.count);
}

function summarise({ path, format, task, examples, detected, file: { rows } }: Dataset): Summary {
  const classes = tally(rows, labelsOf);
  const types = tally(rows, ({ spans = [] }) => spans.map(({ type }) => type));
  const tokens = sum(rows.map((row) => row.tokens?.length ?? 0));
  return {
    path,
    format,
    task,
    examples: rows.length,
    usable: examples.length,
    labels: (task === 'ner' ? types : classes).length,
    ...((task === 'ner' || types.length > 0) && { mentions: sum(types.map(({ count }) => count)) }),
    ...(tokens > 0 && { tokens }),
    classes,
    types,
    detected,
  };
}

function checkTrainable({ task, examples, problems, file }: Dataset, counts: Count[], findings: Findings): void {
  const report = (severity: Problem['severity'], kind: string, message: string): void =>
    findings.add(severity, kind, {}, () => message);
  const several = problems.find(({ kind }) => kind === 'multi-label')?.count ?? 0;
  if (several > file.rows.length / 2) {
    const share = `${formatCount(several)} of ${counted(file.rows.length, 'row')}`;
    return report(
      'error',
      'mostly-multi-label',
      `${share} have several labels, and Tenfold trains on one label a row; keep one in each`,
    );
  }
  if (examples.length === 0) return;
  if (counts.length > LIMITS.classes) {
    const found = `${formatCount(counts.length)} labels, over the limit of ${formatCount(LIMITS.classes)}`;
    return report('error', 'too-many-classes', `found ${found}; merge some, or check the column with --label-column`);
  }
  if (task === 'ner') {
    if (counts.length === 0)
      report(
        'error',
        'no-mention',
        `no mention is annotated in ${counted(examples.length, 'example')}; tag at least one`,
      );
    return;
  }
  const [largest, smallest] = [counts[0], counts[counts.length - 1]];
  if (counts.length === 1) {
    return report(
      'error',
      'one-class',
      `every row has the label ${quoted(largest.name)}; at least two classes are needed`,
    );
  }
  const single = counts.filter(({ count }) => count === 1).map(({ name }) => name);
  if (single.length > 0) {
    report(
      'warning',
      'single-row-class',
      `${counted(single.length, 'class has', 'classes have')} only one row: ${listed(single, 5)}`,
    );
  }
  if (largest.count >= smallest.count * IMBALANCE) {
    const sizes = `${quoted(largest.name)} has ${counted(largest.count, 'row')} and ${quoted(smallest.name)} has ${smallest.count}`;
    report('note', 'imbalance', `classes are uneven: ${sizes}`);
  }
}

function checkHeldOut(heldOut: Dataset, train: Dataset, known: Set<string>, findings: Findings): void {
  if (heldOut.task !== train.task) {
    const tasks = `this file is for ${heldOut.task}, but ${place(train.path)} is for ${train.task}`;
    return findings.add('error', 'task-mismatch', {}, () => `${tasks}; give files of one kind, or choose with --task`);
  }
  heldOut.examples.forEach((example, i) => {
    for (const name of namesIn(example).filter((candidate) => !known.has(candidate))) {
      const effect = `never occurs in ${place(train.path)}, so no model can predict it`;
      findings.add('warning', 'unseen-label', heldOut.file.rowOf[i], () => `the label ${quoted(name)} ${effect}`);
    }
  });
}

/** What was read, and what is wrong with it. It takes time in proportion to the text, and loads no model. */
export function checkDatasets({ train, dev, test }: { train: Dataset; dev?: Dataset; test?: Dataset }): CheckReport {
  const counts = tally(train.examples, namesIn);
  const problems: Problem[] = [];
  const earlier: { dataset: Dataset; index: Map<string, number>; role: string }[] = [];
  for (const [role, dataset] of Object.entries({ train, dev, test })) {
    if (!dataset) continue;
    const findings = new Findings(dataset.path);
    if (dataset.examples.length === 0)
      findings.add('error', 'no-usable-row', {}, () => 'no row has both a text and one label or its spans');
    if (role === 'train') checkTrainable(dataset, counts, findings);
    else checkHeldOut(dataset, train, new Set(counts.map(({ name }) => name)), findings);
    for (const other of earlier)
      checkOverlap(dataset, other.dataset, other.index, `${other.role}-${role}-overlap`, findings);
    earlier.push({ dataset, role, index: checkDuplicates(dataset, findings) });
    checkSpelling(dataset, findings);
    checkTexts(dataset, findings);
    problems.push(...dataset.problems, ...findings.list());
  }
  return {
    ...summarise(train),
    ...(dev && { dev: summarise(dev) }),
    ...(test && { test: summarise(test) }),
    problems: problems.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
  };
}

/** Throws one `InputError` that lists every error in the report. */
export function assertUsable({ problems }: CheckReport): void {
  const errors = problems.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new InputError(errors.map(({ message }) => message).join('\n'));
}
