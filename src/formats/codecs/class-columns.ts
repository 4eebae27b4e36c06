// Texts under the name of their class: a column for each class, or a sheet.
import { errorAt, listed } from '../../base/messages.js';
import type { Row } from '../../data/row.js';
import { nameKey, SPLIT_NAME, usualColumns } from './column-names.js';
import { columnValues, filled, namesFound, textIn, wordiness } from './columns.js';
import type { Parsed, ReadOptions } from './format.js';
import { headerOf, sample } from './grid.js';
import type { TableReader } from './table.js';
import { findTextLayout } from './text-table.js';
import type { Sheet } from './workbook.js';

export const readClassColumns: TableReader = (path, grid, medium, { options }) => {
  const top = options.textColumn || options.labelColumn ? -1 : headerOf(grid, options);
  if (top < 0) return undefined;
  const { line, cells: header } = grid[top];
  const some = sample(grid, top + 1);
  const columns = header.flatMap((name, i) =>
    name.trim() ? { name: name.trim(), i, values: columnValues(some, i) } : [],
  );
  const names = columns.map(({ name }) => name);
  const holdsTexts = (values: string[]) => wordiness(values) > 1.2 && new Set(values).size > values.length * 0.8;
  const usual = names.filter((name) => namesFound([name], options) > 0);
  const areClasses =
    usual.length < names.length / 2 && usualColumns('text', names, 1).length === 0 && wordiness(names) <= 3;
  if (columns.length < 2 || !areClasses || !columns.every(({ values }) => holdsTexts(values))) return undefined;
  if (columns.length === 2 && !options.task && columns[0].values.length === columns[1].values.length) {
    const advice = 'add --task classification if they are, or else give --text-column and --label-column';
    throw errorAt(path, line, `cannot tell whether the columns ${listed(names)} are two classes; ${advice}`);
  }
  medium.assertWidth?.(top + 1, header.length);
  const rows = columns.flatMap(({ name, i }) =>
    grid
      .slice(top + 1)
      .flatMap(({ line, cells }): Row[] =>
        cells[i]?.trim() && cells[i] !== header[i]
          ? [{ line, id: `${line}:${i + 1}`, text: medium.unescape(cells[i]), labels: [name] }]
          : [],
      ),
  );
  return { rows, detected: ['Each column is a class, named by its header.'], listsLabels: true };
};

/** Undefined unless there are several sheets, each with a name of its own and with texts but no labels. */
export function readClassSheets(path: string, sheets: readonly Sheet[], options: ReadOptions): Parsed | undefined {
  const isPlain = ({ name }: Sheet) => SPLIT_NAME.test(name) || /^(sheet|tabelle|feuil|hoja|лист) ?\d+$/i.test(name);
  const isList = ({ grid }: Sheet) => grid.every(({ cells }) => filled(cells) === 1);
  const lacksLabels = (sheet: Sheet) => {
    const header = sheet.grid[headerOf(sheet.grid, options)]?.cells ?? [];
    return isList(sheet) || (namesFound(header, options) === 1 && usualColumns('label', header).length === 0);
  };
  const areAlike = new Set(sheets.map((sheet) => (isList(sheet) ? '' : sheet.grid[0].cells.join()))).size === 1;
  if (sheets.length < 2 || options.labelColumn || !areAlike || sheets.some(isPlain) || !sheets.every(lacksLabels))
    return undefined;
  const shareHeader = new Set(sheets.map(({ grid }) => grid[0].cells.join())).size === 1;
  const rows = sheets.flatMap((sheet) => {
    const { name, grid } = sheet;
    const hasTitle =
      shareHeader || nameKey(grid[0].cells.join('')) === nameKey(name) || namesFound(grid[0].cells, options) > 0;
    const { first, text } = isList(sheet)
      ? { first: Number(hasTitle), text: undefined }
      : findTextLayout(path, grid, { ...options, textsOnly: true });
    return grid.slice(first).map(({ line, cells }) => ({
      line,
      id: `${name}:${line}`,
      text: text ? textIn(cells, text) : cells.join(''),
      labels: [name],
    }));
  });
  return { rows, detected: ['Each sheet is a class, and its name is the label.'], listsLabels: true };
}
