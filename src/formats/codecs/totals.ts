import { listed } from '../../base/messages.js';
import type { ProblemList } from '../../data/problems.js';
import { filled, type Cells } from './columns.js';
import type { GridRow } from './grid.js';

/** What spreadsheets call such a row. */
const TOTAL =
  /^\s*(grand |sub-?)?(totals?|totale|sum|summe|(gesamt)?ergebnis|gesamt|count|итого|合计|总计|合計)( rows| g[eé]n[eé]ral)?:?\s*$/i;
const FIGURE = /^([\d\s.,'%]*|=.+)$/;

function looksLikeTotals(cells: Cells): boolean {
  const word = cells.findIndex((cell) => TOTAL.test(cell));
  return word >= 0 && filled(cells) > 1 && cells.every((cell, column) => column === word || FIGURE.test(cell));
}

/**
 * The table less its rows of totals, which hold a word for that and figures. Such a row stays if it may be an example:
 * if others have its word, or all its figures, in the same columns, as they would have its label. Only `columns`
 * are looked at, if they are given.
 */
export function withoutTotals(grid: readonly GridRow[], problems: ProblemList, columns?: number[]): readonly GridRow[] {
  const cellsOf = ({ cells }: GridRow) => columns?.map((column) => cells[column] ?? '') ?? cells;
  const suspects = grid.filter((row) => looksLikeTotals(cellsOf(row)));
  if (suspects.length === 0) return grid;
  const keyOf = (cell: string, column: number) => `${column} ${cell.trim()}`;
  const counts = new Map(suspects.flatMap((row) => cellsOf(row).map((cell, column) => [keyOf(cell, column), 0])));
  for (const key of grid.flatMap((row) => cellsOf(row).map(keyOf)))
    if (counts.has(key)) counts.set(key, counts.get(key)! + 1);
  const totals = suspects.filter((row) => {
    const own = cellsOf(row).filter((cell, column) => cell.trim() && counts.get(keyOf(cell, column)) === 1);
    return own.length > 1 && own.some((cell) => TOTAL.test(cell));
  });
  for (const row of totals)
    problems.add('warning', 'totals', row, () => `${listed(row.cells)} was taken for a row of totals, and is skipped`);
  const skipped = new Set(totals);
  return grid.filter((row) => !skipped.has(row));
}
