// From labels as a file spells them to the labels that they mean, and back for new rows.
import { groupBy } from '../base/collections.js';
import { listed, quoted, visible } from '../base/messages.js';
import type { ProblemList } from '../data/problems.js';
import type { Content, Row } from '../data/row.js';
import type { TaskEntry } from '../data/tasks/task.js';
import { labelOf, type Parsed, type Writer } from './codecs/format.js';
import { labelsInValue, labelsLike } from './codecs/json-labels.js';
import { parseCell, printerLike, scalarText } from './codecs/printed.js';
import { findSeparator, partsOf } from './joined-labels.js';

/** What a dev or test file takes over from the training file, or from a model. */
export interface KnownLabels {
  names: readonly string[];
  /** What joins several labels in a cell, `whole` if cells stay whole, or nothing if the file has no such cells. */
  separator?: string;
  /** Entity types, where they are not among `names`. */
  types?: readonly string[];
  /** The label that each number stands for. */
  numbered?: ReadonlyMap<string, string>;
}

interface Joining {
  separator?: string;
  /** A cell that was split. */
  example?: string;
  join?: (labels: string[]) => string;
}

const WHOLE = 'whole';
const UNSPLIT: Joining = {};

/** The label that a spelling gives. */
export const visibleLabel = (written: string): string => labelOf(visible(written));

/** Labels are one if this is equal: `Refund` and `refund`, `1.0` and `1`. Not so `a` and `A`, or `01` and `1`. */
export function labelKey(label: string): string {
  const name = visibleLabel(label.replace(/\p{VS}|\p{Join_Control}/gu, '')).replace(/\s+/g, ' ');
  return name.length === 1 ? name : name.toLowerCase().replace(/^(-?\d+)\.0+$/, '$1');
}

/** The labels of a cell such as `['a', 'b']` or `[a, b]`. `(1)` and `[urgent]` are plain labels. */
function printedLabels(cell: string): string[] | undefined {
  const labels = /^\s*\(\w*\)\s*$/.test(cell) ? undefined : labelsInValue(parseCell(cell) ?? [[]]);
  if (labels) return labels.map(scalarText);
  return /^\[[^[\]]+,[^[\]]+\]$/.test(cell.trim()) ? partsOf(cell.trim().slice(1, -1), ',') : undefined;
}

/** Splits the cells that hold several labels. */
function splitCells(
  path: string,
  all: readonly Row[],
  wanted?: TaskEntry['labelsPerRow'],
  known?: KnownLabels,
): Joining {
  const rows = all.filter(({ labels }) => labels?.length === 1);
  const cells = [...new Set(rows.map(({ labels = [] }) => labels[0]))];
  const whole = new Set(known?.names.map(labelKey));
  const lists = new Map(cells.map((cell) => [cell, whole.has(labelKey(cell)) ? undefined : printedLabels(cell)]));
  const printed = cells.filter((cell) => lists.get(cell));
  const plain = printed.length > 0 ? rows.filter(({ labels = [] }) => !lists.get(labels[0])) : rows;
  const inherited = known?.separator === WHOLE || cells.some((cell) => cell.includes(known?.separator ?? '\0'));
  const separator = (inherited ? known?.separator : findSeparator(path, plain, wanted)) ?? WHOLE;
  const joined = cells.filter(
    (cell) => separator !== WHOLE && !lists.get(cell) && !whole.has(labelKey(cell)) && cell.includes(separator),
  );
  for (const cell of joined) lists.set(cell, partsOf(cell, separator));
  for (const row of rows) row.labels = lists.get(row.labels![0]) ?? row.labels;

  if (joined.length > 0) {
    const mark = joined.every((cell) => cell.includes(`${separator} `)) ? ' ' : '';
    const joint = (joined.every((cell) => cell.includes(` ${separator}`)) ? mark : '') + separator + mark;
    return { separator, example: joined[0], join: (labels: string[]) => labels.join(joint) };
  }
  if (printed.length === 0) return { separator: wanted === 'many' ? undefined : WHOLE };
  const example = printed.find((cell) => lists.get(cell)!.length > 0) ?? printed[0];
  const print = printerLike(printed);
  const spell = /['"]/.test(example) ? JSON.stringify : (label: string) => label;
  const join = (labels: string[]): string => {
    if (labels.length === 1 && plain.length > 0) return labels[0];
    const model = parseCell(example);
    if (model === undefined) return `[${labels.map((label) => JSON.stringify(label)).join(', ')}]`;
    const json = labelsLike(
      model,
      labels.map((label) => spell(label)),
    );
    return spell === JSON.stringify ? print(JSON.parse(json)) : json;
  };
  return { example, join };
}

/** Gives each label one spelling: that of `known`, or else its commonest. Returns how the file writes each. */
function unify({ rows, numbered }: Parsed, problems: ProblemList, known?: KnownLabels): Map<string, string> {
  const uses = new Map<string, { row: Row; count: number }>();
  for (const row of rows) {
    for (const label of row.labels ?? [])
      uses.set(label, { row: uses.get(label)?.row ?? row, count: (uses.get(label)?.count ?? 0) + 1 });
  }
  const knownNames = groupBy(known?.names ?? [], labelKey);
  const meant = new Map<string, string>();
  const written = new Map<string, string>();
  for (const [key, spellings] of groupBy(uses.keys(), labelKey)) {
    const usual = spellings.reduce((a, b) => (uses.get(b)!.count > uses.get(a)!.count ? b : a));
    const names = knownNames.get(key) ??
      knownNames.get(labelKey(scalarText(numbered?.get(usual)))) ?? [known?.numbered?.get(key) ?? visibleLabel(usual)];
    // A model of an earlier release may tell apart what now counts as one.
    for (const spelling of spellings) meant.set(spelling, names.find((name) => name === labelOf(spelling)) ?? names[0]);
    written.set(meant.get(usual)!, usual);
    if (spellings.length === 1) continue;
    const kind = new Set(spellings.map(labelOf)).size === 1 ? 'padded-labels' : 'merged-labels';
    problems.add('note', kind, uses.get(spellings[1])!.row, () => `the labels ${listed(spellings)} count as one`);
  }
  for (const row of rows) {
    if (row.labels && (row.labels.length > 1 || row.labels.some((label) => meant.get(label) !== label)))
      row.labels = [...new Set(row.labels.map((label) => meant.get(label)!))];
  }
  return written;
}

/** The same for entity types. Returns those of the rows. */
function unifyTypes(rows: readonly Row[], problems: ProblemList, known?: KnownLabels): string[] {
  const spans = rows.flatMap((row) => row.spans ?? []);
  const typed = rows.flatMap(({ line, file, spans = [] }) =>
    spans.map(({ type }) => ({ line, file, text: '', labels: [type] })),
  );
  const written = unify({ rows: typed, detected: [] }, problems, { names: known?.types ?? known?.names ?? [] });
  spans.forEach((span, i) => (span.type = typed[i].labels[0]));
  return [...written.keys()];
}

/** Settles the labels of the reading's rows, and has its appender write labels as the file does. */
export function settleLabels(
  path: string,
  reading: Parsed,
  problems: ProblemList,
  wanted?: TaskEntry['labelsPerRow'],
  known?: KnownLabels,
): KnownLabels {
  const { rows, appender, numbered } = reading;
  const { separator, example, join } = reading.listsLabels ? UNSPLIT : splitCells(path, rows, wanted, known);
  if (example) reading.detected.push(`A cell such as ${quoted(example)} is a list of labels.`);
  for (const row of rows) row.labels &&= row.labels.filter(visibleLabel);
  const written = unify(reading, problems, known);
  const asWritten = (row: Content): Content => {
    const labels = row.labels?.map((label) => written.get(label) ?? label);
    if (!labels || !join) return { ...row, labels };
    return { ...row, labels: [join(labels)].filter(Boolean) };
  };
  const spelling = (writer: Writer): Writer => ({
    ...writer,
    refuse: (row) => writer.refuse?.(asWritten(row)),
    write: (added) => writer.write(added.map(asWritten)),
    without: writer.without && ((gone) => spelling(writer.without!(gone))),
  });
  reading.appender = appender && spelling(appender);
  const nameOf = new Map([...written.keys()].map((name) => [labelKey(name), name]));
  const numbers = Array.from(
    numbered ?? [],
    ([name, number]) => [labelKey(scalarText(number)), nameOf.get(labelKey(name)) ?? name] as const,
  );
  return {
    names: [...written.keys()],
    types: unifyTypes(rows, problems, known),
    separator,
    numbered: new Map(numbers),
  };
}
