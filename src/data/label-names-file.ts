import { extname } from 'node:path';
import { filled } from './formats/columns.js';
import { nameKey, usualColumns } from './formats/column-names.js';
import type { ReadOptions } from './formats/format.js';
import type { GridRow } from './formats/grid.js';
import { quoted } from './printable.js';
import { errorAt } from './problems.js';
import { openSource, type Source } from './source.js';
import { labelOf } from './training-examples.js';

const NAME_HEADERS = ['name', 'names', 'labelname', 'labeltext', 'description', 'meaning', 'words', 'text', 'title'];
const LABEL_HEADERS = ['id', 'code', 'key', 'labelid'];

/** JSON is YAML too. */
async function objectRows(source: Source): Promise<GridRow[]> {
  const { isMap, isScalar } = await import('yaml');
  const { document, lineAt } = (await import('./formats/yaml-document.js')).parseYaml(source);
  if (!isMap(document.contents))
    throw errorAt(source.path, 1, 'expected an object from label to name, such as {"0": "lost card"}');
  return document.contents.items.map(({ key, value }) => ({
    line: lineAt(key.range[0]),
    cells: [key, value].map((node) => (isScalar(node) ? String(node.value) : '')),
  }));
}

async function tableRows(source: Source): Promise<GridRow[]> {
  const grid =
    extname(source.path).toLowerCase() === '.xlsx'
      ? ((await (await import('./formats/workbook.js')).openWorkbook(source)).sheets[0]?.grid ?? [])
      : (await import('./formats/delimited-parser.js')).parseDelimited(source, ',', {}).grid;
  const isLabel = (cell: string): boolean =>
    usualColumns('label', [cell]).length > 0 || LABEL_HEADERS.includes(nameKey(cell));
  const isName = (cell: string): boolean => NAME_HEADERS.includes(nameKey(cell));
  const rows = grid.slice(
    Math.max(
      0,
      grid.findIndex(({ cells }) => filled(cells) > 1),
    ),
  );
  const [first = '', second = ''] = rows[0]?.cells ?? [];
  if (isLabel(first) && (isName(second) || isLabel(second))) return rows.slice(1);
  if (isName(first) && isLabel(second))
    return rows.slice(1).map(({ line, cells }) => ({ line, cells: [cells[1] ?? '', cells[0]] }));
  return rows;
}

/** Each label's name in words, from a table of two columns or from a JSON or YAML object. */
export async function readLabelNames(path: string, options: ReadOptions = {}): Promise<Map<string, string>> {
  const source = await openSource(path, options.encoding);
  const rows = /\.(json|ya?ml)$/i.test(path) ? await objectRows(source) : await tableRows(source);
  const names = new Map<string, string>();
  for (const { line, cells } of rows) {
    const [label, name] = [labelOf(cells[0]), cells[1]?.trim()];
    if (!label || !name || filled(cells) !== 2)
      throw errorAt(path, line, 'expected a label and its name in words, and nothing else');
    if ((names.get(label) ?? name) !== name)
      throw errorAt(path, line, `the label ${quoted(label)} has two names; keep one`);
    names.set(label, name);
  }
  if (names.size === 0) throw errorAt(path, undefined, 'the file names no label');
  return names;
}
