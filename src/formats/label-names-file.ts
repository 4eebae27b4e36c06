import { errorAt, quoted } from '../base/messages.js';
import { nameKey, usualColumns } from './codecs/column-names.js';
import { filled } from './codecs/columns.js';
import type { ReadOptions } from './codecs/format.js';
import type { GridRow } from './codecs/grid.js';
import { asList, isObject, scalarText, type Fields } from './codecs/printed.js';
import type { TagNames } from './codecs/tags.js';
import { fileInMemory } from './in-memory.js';
import { labelKey, visibleLabel, type KnownLabels } from './labels.js';
import { openSource, type Source } from './source.js';
import { tableRows } from './two-columns.js';

export interface LabelName {
  /** A few words. */
  name?: string;
  /** What belongs to the class, in a sentence or more. */
  description?: string;
}

/** The usual headers and keys of a row's three cells. */
const HEADERS = {
  label: ['id', 'code', 'key', 'labelid', 'classid', 'index', 'number'],
  name: ['name', 'names', 'labelname', 'labeltext', 'classname', 'displayname', 'words', 'text', 'title'],
  description: ['description', 'descriptions', 'desc', 'definition', 'meaning', 'explanation', 'guideline'],
};
/** A text that nothing calls a name or a description is a description if it is longer, or ends as a sentence does. */
const MOST_NAME_WORDS = 8;

/** The positions of the label, the name and the description; -1 for one that the header lacks. */
function columnsOf(header: readonly string[]): number[] {
  const find = (names: string[]) => header.findIndex((cell) => names.includes(nameKey(cell)));
  const [usual = -1, second = -1] = usualColumns('label', header).filter((column) => column !== find(HEADERS.name));
  const id = find(HEADERS.label);
  const name = find(HEADERS.name);
  const label = name >= 0 && usual >= 0 ? usual : id >= 0 ? id : usual;
  const spare = header.findIndex((cell, i) => i !== label && usualColumns('label', [cell]).length > 0);
  return [label, name >= 0 ? name : Math.max(second, spare), find(HEADERS.description)];
}

/** `label` stands in where the header has none, unless the name is the label that a description is for. */
function underHeader(header: readonly string[], cells: readonly string[], label: string, isKeyed = false): string[] {
  const [own, name, description] = columnsOf(header).map((column) => cells[column] ?? '');
  if (isKeyed) return [label, name || own, description];
  return own || !description ? [own || label, name, description] : [name, '', description];
}

function bare(label: string, text: string): string[] {
  const isLong = text.trim().split(/\s+/).length > MOST_NAME_WORDS || /\s.*[.?!]\s*$/.test(text);
  return isLong ? [label, '', text] : [label, text];
}

async function fromTable(source: Source): Promise<GridRow[]> {
  const rows = await tableRows(source);
  const header = rows[0]?.cells ?? [];
  if (rows.length === 1 && header[0].trim() === 'O')
    return header.map((name, i) => ({ line: 1, cells: [String(i), name] }));
  if (rows.every(({ cells }) => filled(cells) === 1 && cells[0].trim())) {
    const names = rows.slice(Number(/^(label|name|class)(e?s)?$/.test(nameKey(header[0] ?? ''))));
    return names.map(({ line, cells }, i) => ({ line, cells: [String(i), cells[0]] }));
  }
  if (columnsOf(header).filter((column) => column >= 0).length < 2)
    return rows.map(({ line, cells }) => ({ line, cells: filled(cells) === 2 ? bare(cells[0], cells[1]) : cells }));
  return rows.slice(1).map(({ line, cells }) => {
    if (filled(cells.slice(header.length)) > 0)
      throw errorAt(source.path, line, 'this row has more cells than the header; put quotes around its text');
    return { line, cells: underHeader(header, cells, '') };
  });
}

async function fromObject(source: Source): Promise<GridRow[]> {
  const { isMap, isNode, isSeq } = await import('yaml');
  const { document, lineAt } = (await import('./codecs/yaml-document.js')).parseYaml(source);
  // A model's config.json and a data set's features wrap the names.
  const root =
    ['id2label', 'names', 'labels'].map((key) => document.get(key)).find((node) => isMap(node) || isSeq(node)) ??
    document.contents;
  if (!isMap(root) && !isSeq(root))
    throw errorAt(source.path, 1, 'expected an object such as {"0": "lost card"}, or a list of names');
  const entries = isMap(root) ? root.items : root.items.map((value, key) => ({ key, value }));
  const plain = (node: unknown): unknown => (isNode(node) ? node.toJS(document) : node);
  const rows = entries.map(({ key, value }) => {
    const label = scalarText(plain(key));
    const given = plain(value);
    const cellsOf = (fields: Fields) =>
      underHeader(Object.keys(fields), Object.values(fields).map(scalarText), label, isMap(root));
    return {
      line: lineAt([key, value].find(isNode)?.range?.[0] ?? 0),
      cells: isObject(given)
        ? cellsOf(given)
        : bare(label, scalarText(asList(given).length === 1 ? asList(given)[0] : given)),
    };
  });
  // As in label2id, numbers are labels, and never names.
  const isNumber = (cell = '') => /^\d+$/.test(cell);
  const reversed = rows.every(({ cells }) => isNumber(cells[1]) && !isNumber(cells[0]));
  return reversed ? rows.map(({ line, cells }) => ({ line, cells: [cells[1], cells[0]] })) : rows;
}

/**
 * What a file says of each label: a table, a JSON or YAML object, or a bare list, which names the labels 0, 1, 2 and
 * so on. A label that is `known` in another spelling or by its number is given as it is spelt there.
 */
export async function readLabelNames(
  path: string,
  options: ReadOptions = {},
  known?: KnownLabels,
): Promise<Map<string, LabelName>> {
  const source = await openSource(path, options.encoding);
  const rows = await (fileInMemory(path) || /\.(json|ya?ml)$/i.test(path) ? fromObject : fromTable)(source);
  const spellings = new Map([
    ...(known?.numbered ?? []),
    ...(known?.names ?? []).map((label) => [labelKey(label), label] as const),
  ]);
  const names = new Map<string, LabelName>();
  for (const { line, cells } of rows) {
    const label = spellings.get(labelKey(cells[0])) ?? visibleLabel(cells[0]);
    const [name, description] = cells.slice(1).map((cell) => cell.trim());
    if (!label || filled(cells.slice(3)) > 0)
      throw errorAt(path, line, 'expected a label with its name, its description or both, and nothing else');
    if (!name && !description) continue;
    const given = { ...(name && { name }), ...(description && { description }) };
    if (JSON.stringify(names.get(label) ?? given) !== JSON.stringify(given))
      throw errorAt(path, line, `the label ${quoted(label)} has two names; keep one`);
    names.set(label, given);
  }
  if (names.size === 0) throw errorAt(path, undefined, 'the file names no label');
  return names;
}

/** What `--label-names` calls each number, for a file whose tags are numbers. */
export async function tagNamesOf({ labelNames }: ReadOptions): Promise<TagNames | undefined> {
  if (labelNames === undefined) return undefined;
  return new Map(Array.from(await readLabelNames(labelNames), ([number, { name = '' }]) => [number, name]));
}
