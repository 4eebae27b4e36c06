import { groupBy, range, sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { Random } from '../base/random.js';
import { textKey, USER, type Example } from './example.js';
import { groupNearDuplicates } from './near-duplicates.js';
import { TASKS } from './tasks/index.js';
import type { Stratum, TaskName } from './tasks/task.js';

export interface Fold<Item = Example> {
  train: Item[];
  held: Item[];
}

const usersRows = (examples: readonly Example[]) => examples.filter(({ origin }) => origin === USER);

function requireWhole(name: string, value: number, least: number): void {
  if (Number.isInteger(value) && value >= least) return;
  throw new InputError(`${name} must be a whole number of at least ${least}, not ${value}.`);
}

/** The rows of half of the documents, which a sample takes last, so that whole documents are left over. */
function sparedRows(documents: Example[][], seed: number): Map<Example, number> {
  const spared = new Random(seed, 'documents').shuffled(documents).slice(0, documents.length / 2);
  return new Map(spared.flatMap((sentences, i) => sentences.map((row) => [row, i + 1] as const)));
}

/** The rows of each group that `--shots` draws for. */
export function rowsByClass(rows: readonly Example[], task: TaskName): Map<string, Example[]> {
  const pairs = rows.flatMap((row) => TASKS[task].classesOf(row).map((name) => ({ name, row })));
  const groups = groupBy(pairs, ({ name }) => name);
  return new Map(Array.from(groups, ([name, members]) => [name, members.map(({ row }) => row)]));
}

/** Takes a row from each queue in turn, the shortest first. A row counts for every class that it has (Hou et al. 2021). */
function drawInTurn(queues: Map<string, Example[]>, task: TaskName, shots: number): Set<Example> {
  const drawn = new Set<Example>();
  const counts = new Map<string, number>();
  let open = Array.from(queues, ([name, rows]) => ({ name, rows: rows.toReversed() }));
  open.sort((a, b) => a.rows.length - b.rows.length || (a.name < b.name ? -1 : 1));
  for (let turn = 1; turn <= shots && open.length > 0; turn++) {
    for (const { name, rows } of open) {
      while (rows.length > 0 && (counts.get(name) ?? 0) < turn) {
        const row = rows.pop()!;
        if (drawn.has(row)) continue;
        drawn.add(row);
        for (const each of TASKS[task].classesOf(row)) counts.set(each, (counts.get(each) ?? 0) + 1);
      }
    }
    open = open.filter(({ rows }) => rows.length > 0);
  }
  return drawn;
}

/**
 * Draws `shots` of the user's rows from each class, or `shots` sentences for entities, distinct texts first.
 * A smaller sample lies inside a larger one of the same seed. Rows that Tenfold added are in neither part, and nor is
 * the remainder of a document that the sample draws on, unless no other row is left.
 */
export function drawShots(
  examples: readonly Example[],
  task: TaskName,
  shots: number,
  seed: number,
): { train: Example[]; rest: Example[] } {
  requireWhole('shots', shots, 1);
  const rows = usersRows(examples);
  const { documents } = wholeDocuments(rows);
  const spared = sparedRows(documents, seed);
  const turnOf = (row: Example) => spared.get(row) ?? 0;
  const queues = new Map<string, Example[]>();
  for (const [label, members] of rowsByClass(rows, task)) {
    const byText = groupBy(members, ({ text }) => textKey(text));
    const texts = new Random(seed, 'shots', label).shuffled([...byText].sort(([a], [b]) => (a < b ? -1 : 1)));
    const firsts = texts.map(([, same]) => same.reduce((a, b) => (turnOf(b) < turnOf(a) ? b : a)));
    firsts.sort((a, b) => turnOf(a) - turnOf(b));
    queues.set(label, [...new Set([...firsts, ...texts.flatMap(([, same]) => same)])]);
  }
  const drawn = drawInTurn(queues, task, shots);
  const begun = new Set(documents.filter((sentences) => sentences.some((row) => drawn.has(row))).flat());
  const rest = rows.filter((row) => !drawn.has(row));
  const apart = rest.filter((row) => !begun.has(row));
  return { train: rows.filter((row) => drawn.has(row)), rest: apart.length > 0 ? apart : rest };
}

/** Leaves out each group that holds the whole of a class: a model trained without it could not know the class. */
function groupsToHold(groups: Example[][], rows: readonly Example[], classOf: (row: Example) => string): Example[][] {
  const classes = groupBy(rows, classOf);
  return groups.filter((group) =>
    [...groupBy(group, classOf)].every(([label, members]) => members.length !== classes.get(label)?.length),
  );
}

/**
 * Stratified folds of the user's rows, with each document, or else duplicates and near-duplicates, together.
 * There are fewer than `folds` when the rows cannot fill them.
 * Rows that Tenfold added are in no part, as they may derive from held rows.
 */
export function makeFolds(examples: readonly Example[], task: TaskName, folds: number, seed: number): Fold[] {
  requireWhole('folds', folds, 2);
  const rows = usersRows(examples);
  const classOf = TASKS[task].classOf;
  const { documents, single } = wholeDocuments(rows);
  const groups = groupsToHold([...documents, ...groupNearDuplicates(single, classOf, 1 / folds)], rows, classOf);
  if (groups.length === 0) {
    throw new InputError(
      `No row can be held out: cross-validation needs ${TASKS[task].leastToFold} of your own that are not near-duplicates. ` +
        'Add rows, or give a test file with --test.',
    );
  }

  return kFold(rows, folds, seed, { groups, strataOf: TASKS[task].strataOf(rows) });
}

/** At most `folds` folds, in the order of the items. Each of `groups` is held out whole, and an item in none never is. */
export function kFold<Item>(
  items: readonly Item[],
  folds: number,
  seed: number,
  {
    groups = items.map((item) => [item]),
    strataOf = () => [],
  }: { groups?: Item[][]; strataOf?: (item: Item) => Stratum[] } = {},
): Fold<Item>[] {
  const parts = range(Math.min(folds, groups.length)).map(() => ({
    held: new Set<Item>(),
    strata: new Map<string, number>(),
  }));
  // Largest group first, each to the fold with the fewest items of its strata, and then the fewest items of all.
  for (const group of new Random(seed, 'folds').shuffled(groups).sort((a, b) => b.length - a.length)) {
    const strata = group.flatMap(strataOf);
    const load = (part: (typeof parts)[number]) =>
      sum(strata.map(({ name }) => part.strata.get(name) ?? 0)) + part.held.size / items.length;
    const lightest = parts.reduce((best, part) => (load(part) < load(best) ? part : best));
    for (const item of group) lightest.held.add(item);
    for (const { name, weight } of strata) lightest.strata.set(name, (lightest.strata.get(name) ?? 0) + weight);
  }
  return parts.map(({ held }) => ({
    train: items.filter((item) => !held.has(item)),
    held: items.filter((item) => held.has(item)),
  }));
}

/** For each evaluation row, whether its text occurs in train. */
export function seenInTrain(train: readonly Example[], evaluation: readonly Example[]): boolean[] {
  const seen = new Set(train.map(({ text }) => textKey(text)));
  return evaluation.map(({ text }) => seen.has(textKey(text)));
}

/** A document with more than one in this many of the rows would unbalance any split, so its sentences go singly. */
const FEWEST_DOCUMENTS = 3;

/** The documents that a split keeps whole, and the rows that are in none of them. */
export function wholeDocuments(rows: readonly Example[]): { documents: Example[][]; single: Example[] } {
  const documents = [...groupBy(rows, ({ document }) => document)]
    .filter(([name, { length }]) => name !== undefined && length > 1 && length * FEWEST_DOCUMENTS <= rows.length)
    .map(([, sentences]) => sentences);
  const within = new Set(documents.flat());
  return { documents, single: rows.filter((row) => !within.has(row)) };
}

export function withoutSeen(others: readonly Example[], rows: readonly Example[]): Example[] {
  const seen = seenInTrain(others, rows);
  return rows.filter((_, i) => !seen[i]);
}
