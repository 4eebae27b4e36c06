import { extname } from 'node:path';
import { claim } from '../base/collections.js';
import { counted, errorAt, formatCount, listed, place } from '../base/messages.js';
import type { Mention } from '../data/example.js';
import { LIMITS } from '../data/limits.js';
import { nameKey } from './codecs/column-names.js';
import { filled } from './codecs/columns.js';
import type { ReadOptions } from './codecs/format.js';
import type { GridRow } from './codecs/grid.js';
import { openSource } from './source.js';
import { objectRows, tableRows } from './two-columns.js';

const TYPE_HEADERS = ['type', 'entity', 'entitytype', 'label', 'tag', 'category'];
const NAME_HEADERS = ['name', 'mention', 'text', 'value', 'entity'];

/** Under a header, each row is cut down to its type and its name. Without one, only to its filled cells. */
function pairsOf(rows: GridRow[]): GridRow[] {
  const header = rows[0]?.cells.map(nameKey) ?? [];
  const find = (names: string[], taken?: number) =>
    names.map((name) => header.indexOf(name)).find((column) => column >= 0 && column !== taken);
  const type = find(TYPE_HEADERS);
  const name = find(NAME_HEADERS, type);
  if (type === undefined || name === undefined)
    return rows.map(({ line, cells }) => ({ line, cells: cells.filter((cell) => cell.trim()) }));
  // A row with more cells than the header has a name with a separator in it, and is refused.
  return rows
    .slice(1)
    .map(({ line, cells }) => ({ line, cells: [cells[type] ?? '', cells[name] ?? '', ...cells.slice(header.length)] }));
}

/**
 * Names by type, from a table with the two in either order, or from a JSON or YAML object of lists. Names of other
 * `types` than those given are left out, with a note.
 */
export async function readMentions(
  path: string,
  types: readonly string[],
  options: ReadOptions,
  note: (message: string) => void,
): Promise<Mention[]> {
  const source = await openSource(path, options.encoding);
  const rows: GridRow[] = /^\.(json|ya?ml)$/i.test(extname(path))
    ? await objectRows(source, 'type to names, such as {"city": ["Bonn", "Oslo"]}')
    : pairsOf(await tableRows(source));
  // A type that is spelt exactly comes last, and so wins over one that differs in case.
  const known = new Map([
    ...types.map((type) => [type.toLowerCase(), type] as const),
    ...types.map((type) => [type, type] as const),
  ]);
  const typeOf = (cell = '') => known.get(cell.trim()) ?? known.get(cell.trim().toLowerCase());
  if (rows.length > LIMITS.mentions)
    throw errorAt(path, undefined, `has more than the limit of ${formatCount(LIMITS.mentions)} names`);
  const [first, second] = [0, 1].map((column) => rows.filter(({ cells }) => typeOf(cells[column])).length);
  const column = Number(second > first);

  const mentions = [] as Mention[];
  const seen = new Set<string>();
  const unknown = [] as string[];
  for (const { line, cells } of rows) {
    const given = cells[column]?.trim();
    const text = cells[1 - column]?.replace(/\s+/g, ' ').trim();
    if (!given || !text || filled(cells) !== 2)
      throw errorAt(path, line, 'expected an entity type and one name, and nothing else');
    if (text.length > LIMITS.mentionCharacters)
      throw errorAt(path, line, `a name has at most ${LIMITS.mentionCharacters} characters`);
    const type = typeOf(given);
    if (!type) unknown.push(given);
    else if (claim(seen, `${type}\n${text}`)) mentions.push({ type, text });
  }
  if (mentions.length === 0) throw errorAt(path, undefined, `has no name of the types in your rows: ${listed(types)}`);
  if (unknown.length > 0) {
    note(
      `${place(path)}: left out ${counted(unknown.length, 'name')} of types that your rows lack: ${listed([...new Set(unknown)])}.`,
    );
  }
  return mentions;
}
