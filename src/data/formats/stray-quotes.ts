import { groupBy } from '../../base/collections.js';
import type { GridRow } from './grid.js';

const spansLines = (cell: string): boolean => /[\r\n]/.test(cell);

/**
 * The first row in which one stray quotation mark opened a cell and another closed it. Such a cell spans lines, and
 * each of them has what other rows have in one of their columns, such as a label.
 */
export function swallowingRow(grid: readonly GridRow[], separator: string): GridRow | undefined {
  const values = new Map<number, Set<string>>();
  const valuesIn = (column: number): Set<string> => {
    if (!values.has(column)) values.set(column, new Set(grid.map(({ cells }) => cells[column]?.trim())));
    return values.get(column)!;
  };
  return grid.find(({ cells }) => {
    const long = cells.findIndex(spansLines);
    if (long < 0 || !cells[long].includes(separator)) return false;
    const lines = cells
      .join(separator)
      .split(/[\r\n]+/)
      .map((line) => line.split(separator));
    if (cells.length < 2 || lines.some(({ length }) => length < cells.length)) return false;
    return cells.slice(0, 64).some((_, column) => {
      const own = lines.map((line) => line.at(column < long ? column : column - cells.length)!.trim());
      const uses = groupBy(own, String);
      const isLabel = (cell: string) => cell && (valuesIn(column).has(cell) || uses.get(cell)!.length > 1);
      return column !== long && own.filter(isLabel).length >= own.length * 0.75;
    });
  });
}
