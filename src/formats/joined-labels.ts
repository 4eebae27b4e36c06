// Whether a cell such as `a,b` holds one label or two.
import { groupBy } from '../base/collections.js';
import { errorAt, quoted } from '../base/messages.js';
import type { Row } from '../data/row.js';
import type { TaskEntry } from '../data/tasks/task.js';

const SEPARATORS = ['|', ';', ',', '\n'];
/** ATIS's `a#b` and Rasa's `a+b` are classes of their own, unless the task says otherwise. */
const COMBINERS = ['#', '+'];
/** Of all rows, and of those with the separator: the shares whose parts must be seen to combine. */
const LEAST_OF_ALL = 0.1;
const LEAST_OF_JOINED = 0.5;
/** With fewer signs among the rows with the separator, it is part of the labels' names. */
const LEAST_TO_DOUBT = 0.25;

export function partsOf(cell: string, separator: string): string[] {
  const parts = cell.split(separator).map((part) => part.trim());
  return COMBINERS.includes(separator) && parts.includes('') ? [cell] : parts.filter(Boolean);
}

interface Evidence {
  separator: string;
  /** Rows with the separator. */
  joined: Row[];
  /** Those whose parts also stand alone or recur in other combinations. */
  combining: number;
  /** Those that combine, or have a part that stands alone. */
  doubtful: number;
}

function weigh(cells: ReadonlyMap<string, Row[]>, separator: string): Evidence {
  const split = Array.from(cells, ([cell, rows]) => ({ parts: partsOf(cell.toLowerCase(), separator), rows }));
  const alone = new Set(split.flatMap(({ parts }) => (parts.length === 1 ? parts : [])));
  const uses = groupBy(
    split.flatMap(({ parts }) => parts.map((part, i) => ({ part, before: parts[i - 1] }))),
    ({ part }) => part,
  );
  const recurs = (part: string) => uses.get(part)!.length > 1;
  // In a hierarchy, such as `billing|refund`, parts recur too, but each has one parent.
  const free = new Set(
    [...uses].flatMap(([part, all]) => (all.some((use) => use.before !== all[0].before) ? part : [])),
  );
  const combines = (parts: string[]) => parts.filter(recurs).length > 1 && parts.some((part) => free.has(part));
  const joined = split.filter(({ parts }) => parts.length > 1);
  const rowsWhere = (test: (parts: string[]) => boolean) =>
    joined.flatMap(({ parts, rows }) => (test(parts) ? rows : []));
  return {
    separator,
    joined: rowsWhere(() => true),
    combining: rowsWhere(combines).length,
    doubtful: rowsWhere((parts) => combines(parts) || parts.some((part) => alone.has(part))).length,
  };
}

/** What joins labels in the rows' cells, if anything does. `wanted` is that of the task, where one was chosen. */
export function findSeparator(
  path: string,
  rows: readonly Row[],
  wanted?: TaskEntry['labelsPerRow'],
): string | undefined {
  if (wanted && wanted !== 'many') return undefined;
  const cells = groupBy(rows, ({ labels = [] }) => labels[0].trim());
  const names = [...cells.keys()];
  if (!wanted && names.every((name) => /^-?\d+(,[05])?$/.test(name))) return undefined;
  const [best] = [...SEPARATORS, ...(wanted ? COMBINERS : [])]
    .filter((separator) => names.some((name) => partsOf(name, separator).length > 1))
    .map((separator) => weigh(cells, separator))
    .sort((a, b) => b.combining - a.combining || b.doubtful - a.doubtful);
  if (!best || wanted) return best?.separator;
  const { separator, joined, combining, doubtful } = best;
  if (combining >= Math.max(2, rows.length * LEAST_OF_ALL, joined.length * LEAST_OF_JOINED)) return separator;
  if (doubtful < joined.length * LEAST_TO_DOUBT) return undefined;
  const [{ file = path, line, labels = [] }] = joined;
  throw errorAt(file, line, `${quoted(labels[0])} may be one label or several; --task settles it`);
}
