// Small files of pairs: a table of two columns, or a JSON or YAML object.
import { extname } from 'node:path';
import { errorAt } from '../base/messages.js';
import { filled } from './codecs/columns.js';
import type { GridRow } from './codecs/grid.js';
import type { Source } from './source.js';

/** JSON is YAML too. A key with a list gives a row for each item. `expected` completes "an object from". */
export async function objectRows(source: Source, expected: string): Promise<GridRow[]> {
  const { isMap, isNode, isScalar, isSeq } = await import('yaml');
  const { document, lineAt } = (await import('./codecs/yaml-document.js')).parseYaml(source);
  if (!isMap(document.contents)) throw errorAt(source.path, 1, `expected an object from ${expected}`);
  return document.contents.items.flatMap(({ key, value }) =>
    (isSeq(value) ? value.items : [value]).map((item) => ({
      line: lineAt((isSeq(value) && isNode(item) ? item : key).range[0]),
      cells: [key, item].map((node) => (isScalar(node) ? String(node.value) : '')),
    })),
  );
}

/** From the first row with two cells on, so that a title above the table is passed over. */
export async function tableRows(source: Source): Promise<GridRow[]> {
  const grid =
    extname(source.path).toLowerCase() === '.xlsx'
      ? ((await (await import('./codecs/workbook.js')).openWorkbook(source)).sheets[0]?.grid ?? [])
      : (await import('./codecs/delimited-parser.js')).parseDelimited(source, ',', {}).grid;
  const first = grid.findIndex(({ cells }) => filled(cells) > 1);
  return grid.slice(Math.max(0, first));
}
