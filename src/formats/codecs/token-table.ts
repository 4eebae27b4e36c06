// A table with a token and its tag on each row.
import { range } from '../../base/collections.js';
import { quoted } from '../../base/messages.js';
import type { Content, Row } from '../../data/row.js';
import { chosenColumn, isRemark, nameKey, unclearColumn } from './column-names.js';
import { columnValues, filled, type Cells } from './columns.js';
import { correcting, type ReadOptions } from './format.js';
import type { GridRow } from './grid.js';
import type { TableReader } from './table.js';
import { joinTokens, SYNTAX_NAME, TagColumn, tagStyle, TOKEN_NAMES, wordsOf } from './tags.js';

interface Layout {
  first: number;
  names: string[];
  token: number;
  tag: number;
  /** Columns that name the sentence, on each of its rows or on the first. */
  ids: number[];
}

const SAMPLE_ROWS = 2000;
const ID_NAME = /sent|satz|phrase|doc|id$|^(no|nr|line|row)$/;
const TAG_NAME = /tag|label|ner|entit|bio|iob|class/;

/** Whether a column's value changes, or is given, on at most every other row. */
function namesSentences(rows: readonly Cells[], column: number): boolean {
  const starts = rows.filter((cells, i) => cells[column]?.trim() && cells[column] !== rows[i - 1]?.[column]);
  return starts.length > 0 && starts.length <= rows.length / 2 && starts.every((cells) => cells[column].trim() !== 'O');
}

function findLayout(path: string, grid: readonly GridRow[], options: ReadOptions): Layout | undefined {
  const top = grid
    .slice(0, 30)
    .findIndex(({ cells }) => filled(cells) > 1 && cells.some((cell) => TOKEN_NAMES.includes(nameKey(cell))));
  const header = top >= 0 && !grid[top].cells.some((cell) => /^(O|[BI]-.+)$/.test(cell)) ? grid[top].cells : undefined;
  const first = header ? top + 1 : 0;
  const rows = grid.slice(first, first + SAMPLE_ROWS).map(({ cells }) => cells);
  const names = header?.map((name) => name.trim()) ?? (rows[0] ?? []).map((_, i) => String(i + 1));
  const columns = range(Math.min(names.length, 64));
  const values = columns.map((column) => columnValues(rows, column));
  const isNamed = (column: number, name: RegExp) => name.test(nameKey(names[column]));
  const chosen = (role: 'text' | 'label', choice?: string) =>
    choice !== undefined && (header || /^\d+$/.test(choice)) ? chosenColumn(path, role, choice, names) : undefined;

  const ids = columns.filter((i) => (header ? isNamed(i, ID_NAME) : i === 0) && namesSentences(rows, i));
  const isWords = (i: number) => values[i].filter((cell) => /\s/.test(cell)).length < values[i].length / 10;
  const isTags = (i: number): boolean => {
    const style = tagStyle(values[i]);
    if (style === 'numbers')
      return ids.length > 0 && isNamed(i, TAG_NAME) && names.some((name) => /^(word|token)s?$/i.test(name));
    return (
      style !== undefined && values[i].some((tag) => tag === 'O' || /^[BI]-/.test(tag)) && new Set(values[i]).size > 1
    );
  };
  const all = columns.filter((i) => !ids.includes(i) && isTags(i));
  const words = columns.filter(
    (i) => !all.includes(i) && !ids.includes(i) && values[i].some((cell) => /\p{L}/u.test(cell)),
  );
  const named =
    words.find((i) => TOKEN_NAMES.slice(0, 4).includes(nameKey(names[i]))) ??
    words.find((i) => TOKEN_NAMES.includes(nameKey(names[i])));
  if (all.length === 0 || words.length === 0) return undefined;
  const token = chosen('text', options.textColumn) ?? named ?? words[0];
  const own = all.filter((i) => !isNamed(i, SYNTAX_NAME) && !isRemark(names[i]));
  const tag = chosen('label', options.labelColumn) ?? (own.length === 1 ? own[0] : undefined);
  if (!values[token] || !isWords(token) || (tag !== undefined && !all.includes(tag))) return undefined;
  if (tag === undefined)
    throw unclearColumn(
      path,
      grid[0].line,
      'label',
      all.map((i) => names[i]),
    );
  return { first, names, token, tag, ids };
}

/** A sentence ends where an id changes, or else at an empty row, or else at a full stop. */
function sentencesOf(rows: readonly GridRow[], { ids, token }: Layout): { sentences: GridRow[][]; by: string } {
  const afterGap = (i: number) => i > 0 && rows[i].line > rows[i - 1].line + 1;
  const hasGaps = rows.some((_, i) => afterGap(i));
  const isOnce = ids.map((id) => !rows[1]?.cells[id]?.trim());
  const starts = (i: number): boolean => {
    if (ids.length === 0) return hasGaps ? afterGap(i) : /^[.!?。]$/.test(rows[i - 1].cells[token]?.trim());
    return ids.some((id, n) => rows[i].cells[id]?.trim() && (isOnce[n] || rows[i].cells[id] !== rows[i - 1].cells[id]));
  };
  const sentences: GridRow[][] = [];
  rows.forEach((row, i) => (i === 0 || starts(i) ? sentences.push([row]) : sentences.at(-1)!.push(row)));
  return { sentences, by: ids.length > 0 ? 'where its id changes' : hasGaps ? 'at an empty row' : 'at a full stop' };
}

/** Ids that go on from the highest in the column: "Sentence: 5" after "Sentence: 4". */
function idsAfter(cells: readonly string[]): (n: number) => string {
  const last = cells.reduce(
    (most, cell) => Math.max(most, Number(/\d+(?=\D*$)/.exec(cell.replace(/\.0$/, ''))?.[0] ?? 0)),
    0,
  );
  const model = cells[0].replace(/\.0$/, '');
  return (n) => (/\d/.test(model) ? model.replace(/\d+(?=\D*$)/, String(last + n + 1)) : String(last + n + 1));
}

export const readTokenTable: TableReader = (path, grid, medium, { options, problems, tagNames }) => {
  const layout = findLayout(path, grid, options);
  if (!layout) return undefined;
  const { first, names, token, tag, ids } = layout;
  medium.assertWidth?.(first, names.length);
  const body = grid
    .slice(first)
    .filter(({ cells }) => cells[token] !== '-DOCSTART-' && !(first > 0 && cells[tag] === grid[first - 1].cells[tag]));
  const cellsIn = (rows: readonly GridRow[], column: number) => rows.map(({ cells }) => cells[column]?.trim() ?? '');
  const column = new TagColumn({ tags: cellsIn(body, tag).filter(Boolean), names: tagNames });
  const { sentences, by } = sentencesOf(body, layout);
  const rows = sentences.map((own): Row => {
    const { text, tokens } = joinTokens(cellsIn(own, token).map((cell) => medium.unescape(cell)));
    return { line: own[0].line, text, tokens, spans: column.read(tokens, cellsIn(own, tag), path, (i) => own[i].line) };
  });

  const newIds = ids.map((id) => ({
    id,
    next: idsAfter(cellsIn(body, id).filter(Boolean)),
    isOnce: !body[1]?.cells[id]?.trim(),
  }));
  const linesOf = (row: Content, n: number): string[][] => {
    const { words, tokens } = wordsOf(row);
    const lines = column.write(tokens, row.spans ?? []).map((written, i) => {
      const cells = names.map(() => '');
      for (const { id, next, isOnce } of newIds) if (i === 0 || !isOnce) cells[id] = next(n);
      cells[token] = words[i].length > 1 ? medium.escape(words[i]) : words[i];
      cells[tag] = written;
      return cells;
    });
    return ids.length === 0 ? [names.map(() => ''), ...lines] : lines;
  };
  const detected = `Tokens are in column ${quoted(names[token])} and tags in ${quoted(names[tag])}. A sentence ends ${by}.`;
  const appender = {
    oneLine: true,
    refuse: (row: Content) =>
      wordsOf(row)
        .words.map((text) => medium.refuse?.({ text }))
        .find(Boolean) ?? column.refuse(row),
    write: (added: readonly Content[]) => medium.write(added.flatMap(linesOf)),
  };
  const corrector = correcting(appender, (corrections) =>
    medium.edit(
      corrections.flatMap(({ replaces, spans = [] }) => {
        const own = sentences[rows.indexOf(replaces)];
        return column.write(replaces.tokens!, spans).map((text, i) => ({ line: own[i].line, column: tag, text }));
      }),
    ),
  );
  // An empty row between new sentences would hide the full stops that part the others.
  return {
    rows,
    detected: [detected, column.describe(problems)],
    appender: by === 'at a full stop' ? undefined : corrector,
  };
};
