import { nameKey, usualColumns } from './formats/column-names.js';
import { filled } from './formats/columns.js';
import { labelOf, type ReadOptions } from './formats/format.js';
import type { GridRow } from './formats/grid.js';
import { quoted } from './printable.js';
import { errorAt } from './problems.js';
import { openSource } from './source.js';
import { objectRows, tableRows } from './two-columns.js';

const NAME_HEADERS = ['name', 'names', 'labelname', 'labeltext', 'description', 'meaning', 'words', 'text', 'title'];
const LABEL_HEADERS = ['id', 'code', 'key', 'labelid'];

function withoutHeader(rows: GridRow[]): GridRow[] {
  const isLabel = (cell: string): boolean =>
    usualColumns('label', [cell]).length > 0 || LABEL_HEADERS.includes(nameKey(cell));
  const isName = (cell: string): boolean => NAME_HEADERS.includes(nameKey(cell));
  const [first = '', second = ''] = rows[0]?.cells ?? [];
  if (isLabel(first) && (isName(second) || isLabel(second))) return rows.slice(1);
  if (isName(first) && isLabel(second))
    return rows.slice(1).map(({ line, cells }) => ({ line, cells: [cells[1] ?? '', cells[0]] }));
  return rows;
}

/** Each label's name in words, from a table of two columns or from a JSON or YAML object. */
export async function readLabelNames(path: string, options: ReadOptions = {}): Promise<Map<string, string>> {
  const source = await openSource(path, options.encoding);
  const rows = /\.(json|ya?ml)$/i.test(path)
    ? await objectRows(source, 'label to name, such as {"0": "lost card"}')
    : withoutHeader(await tableRows(source));
  const names = new Map<string, string>();
  for (const { line, cells } of rows) {
    const label = labelOf(cells[0]);
    const name = cells[1]?.trim();
    if (!label || !name || filled(cells) !== 2)
      throw errorAt(path, line, 'expected a label and its name in words, and nothing else');
    if ((names.get(label) ?? name) !== name)
      throw errorAt(path, line, `the label ${quoted(label)} has two names; keep one`);
    names.set(label, name);
  }
  if (names.size === 0) throw errorAt(path, undefined, 'the file names no label');
  return names;
}
