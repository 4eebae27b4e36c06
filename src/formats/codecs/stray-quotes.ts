import { groupBy } from '../../base/collections.js';
import type { GridRow } from './grid.js';

const spansLines = (cell: string): boolean => /[\r\n]/.test(cell);
const isPadded = (cell: string): boolean => cell.startsWith(' ');

/** A cell that could be taken for rows. With every cell of its row in quotes, it never is. */
export const looksLikeRows = (cell: string, separator: string): boolean => spansLines(cell) && cell.includes(separator);

/**
 * The first row in which one stray quotation mark opened a cell and another closed it. Such a cell spans lines, and
 * each of them has what other rows have in one of their columns, such as a label.
 */
export function swallowingRow(
  grid: readonly GridRow[],
  separator: string,
  rawLine: (line: number) => string,
): GridRow | undefined {
  const values = new Map<number, Set<string>>();
  const valuesIn = (column: number): Set<string> => {
    if (!values.has(column)) values.set(column, new Set(grid.map(({ cells }) => cells[column]?.trimEnd())));
    return values.get(column)!;
  };
  return grid.find(({ cells, line, lines: count }) => {
    if (count === undefined || cells.length < 2) return false;
    const long = cells.findIndex(spansLines);
    if (!looksLikeRows(cells[long], separator)) return false;
    if (rawLine(line).startsWith('"') && rawLine(line + count - 1).endsWith('"')) return false;
    const lines = cells
      .join(separator)
      .split(/[\r\n]+/)
      .map((each) => each.split(separator));
    if (lines.some(({ length }) => length < cells.length)) return false;
    const endsAsRow = lines.at(-1)!.length === cells.length;
    return cells.slice(0, 64).some((real, column) => {
      const own = lines.map((each) => each.at(column < long ? column : column - cells.length)!.trimEnd());
      const uses = groupBy(own, String);
      // All the rows of a class may be swallowed. But a list in prose repeats words too, after a comma and a space.
      const repeats = (cell: string) => endsAsRow && isPadded(cell) === isPadded(real) && uses.get(cell)!.length > 1;
      const isLabel = (cell: string) => cell && (valuesIn(column).has(cell) || repeats(cell));
      return column !== long && own.filter(isLabel).length >= own.length * 0.75;
    });
  });
}
