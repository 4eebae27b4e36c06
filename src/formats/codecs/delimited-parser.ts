import { CsvError, parse, type Options } from 'csv-parse/sync';
import { argmax, groupBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { errorAt } from '../../base/messages.js';
import { assertCount } from '../../data/limits.js';
import type { Source } from '../source.js';
import { filled, namesFound } from './columns.js';
import type { ReadOptions } from './format.js';
import type { GridRow } from './grid.js';
import { swallowingRow } from './stray-quotes.js';

export interface Dialect {
  separator: string;
  /** False for the kind of TSV in which a quotation mark is an ordinary character. */
  quotes: boolean;
}

interface Rows {
  grid: GridRow[];
  /** The rows that hold nothing. They are listed only where texts alone are read. */
  blanks: { line: number; width: number }[];
}

export const SEPARATORS: Record<string, string> = { '\t': 'tabs', ';': 'semicolons', '|': 'bars', ',': 'commas' };
const ROOM_FOR_TITLE = 100;
const LINE_BREAK = /\r\n?|\n/g;
/** Excel's way to declare the separator. */
const DECLARATION = /^"?sep=(.)"?[\r\n]/i;
const UNCLOSED =
  'a quotation mark opens a cell and none closes it; put the cell in quotes and double the marks inside it';

function parserOptions(head: string, { separator, quotes }: Dialect): Options {
  return {
    delimiter: separator,
    quote: quotes ? '"' : false,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_quotes: true,
    // People type `"a", "b"`. Elsewhere padding is kept, so that a label can be written back as it is spelled.
    ltrim: head.includes(`${separator} "`),
    relax_column_count: true,
  };
}

/** Best is a separator that reveals a header, then one that gives most rows the same width. */
function findSeparator(text: string, usual: string, options: ReadOptions): string {
  const head = text.slice(0, 100_000);
  // Under the header of a table's only column, a semicolon or a tab is part of a text.
  if (options.textsOnly && namesFound(head.split(LINE_BREAK, 1), options) > 0) return usual;
  const candidates = [...new Set([...(usual === '\t' ? usual : ''), ...Object.keys(SEPARATORS)])];
  const scores = candidates.map((separator) => {
    const settings = { ...parserOptions(head, { separator, quotes: true }), to: 200, skip_records_with_error: true };
    const rows = parse(head, settings).filter(filled);
    const widths = groupBy(
      rows.filter((cells) => cells.length > 1),
      (cells) => cells.length,
    );
    const regular = Math.max(0, ...Array.from(widths.values(), (group) => group.length)) / Math.max(1, rows.length);
    return regular + Number(rows.slice(0, 30).some((cells) => cells.length > 1 && namesFound(cells, options) === 2));
  });
  return Math.max(...scores) > 0 ? candidates[argmax(scores)] : usual;
}

function parseRows(source: Source, dialect: Dialect, keepBlanks?: boolean): Rows {
  const grid: GridRow[] = [];
  const blanks: Rows['blanks'] = [];
  let line = 1;
  let lines: string[] | undefined;
  const rawLine = (number: number): string => (lines ??= source.lines())[number - 1];
  const take = (cells: string[]): null => {
    const start = line++;
    for (const cell of cells) {
      if (!/[\r\n]/.test(cell)) continue;
      const parts = cell.split(LINE_BREAK);
      // Stray quotes are tolerated, as in `"Dune" is long`, and the parser then hands back the opening one. If such a
      // cell spans lines, its closing quote was another row's.
      if (cell[0] === '"' && !rawLine(line - 1).includes(`"${parts[0].replaceAll('"', '""')}`)) {
        throw errorAt(source.path, start, UNCLOSED);
      }
      line += parts.length - 1;
    }
    // The copy has no spare capacity, which would take more memory than the cells do.
    if (cells.some((cell) => cell.trim()))
      grid.push({ line: start, cells: cells.slice(), ...(line > start + 1 && { lines: line - start }) });
    else if (keepBlanks) blanks.push({ line: start, width: cells.length });
    assertCount(source.path, grid.length + blanks.length - ROOM_FOR_TITLE, 'rows');
    return null;
  };
  try {
    parse(source.text, { ...parserOptions(source.text.slice(0, 100_000), dialect), on_record: take });
  } catch (error) {
    throw error instanceof CsvError ? errorAt(source.path, line, UNCLOSED) : error;
  }
  const swallowing = dialect.quotes && swallowingRow(grid, dialect.separator, rawLine);
  if (swallowing) {
    const fault = 'a stray quotation mark opens a cell here, which swallows the rows up to the next one';
    throw errorAt(
      source.path,
      swallowing.line,
      `${fault}; delete the marks or double them, or if it is one text, put every cell of its row in quotes`,
    );
  }
  return { grid, blanks };
}

/** The cells of the row that starts at an offset, as they are written. */
export function cellsAt(text: string, start: number, { separator, quotes }: Dialect): string[] {
  const plain = `[^\\u{${separator.codePointAt(0)!.toString(16)}}\\r\\n]*`;
  const cell = new RegExp(quotes ? `(?: *"[^"]*(?:""[^"]*)*")?${plain}` : plain, 'uy');
  const cells: string[] = [];
  for (let at = start; at === start || text[at - 1] === separator; at = cell.lastIndex + 1) {
    cell.lastIndex = at;
    cells.push(cell.exec(text)![0]);
  }
  return cells;
}

/** A rough count, in a fraction of the time that parsing takes, so that a huge file is refused at once. */
function assertWithinLimits({ path, text }: Source, separator: string): void {
  let rows = 0;
  let cells = 0;
  let lines = 0;
  let inQuotes = false;
  for (let i = 0; i < text.length; i++) {
    const character = text[i];
    const startsRow = !inQuotes && text[i - 1] === '\n' && character !== '\r' && character !== '\n';
    if (startsRow) rows++;
    if (character === '"') inQuotes = !inQuotes;
    else if (character === separator) cells++;
    else if (character === '\n' || (character === '\r' && text[i + 1] !== '\n')) lines++;
  }
  assertCount(path, rows - ROOM_FOR_TITLE, 'rows');
  assertCount(path, cells, 'cells');
  assertCount(path, lines, 'lines');
}

export function parseDelimited(source: Source, usual: string, options: ReadOptions): Dialect & Rows {
  const declared = DECLARATION.exec(source.text)?.[1];
  const separator = declared ?? findSeparator(source.text, usual, options);
  assertWithinLimits(source, separator);
  const read = (quotes: boolean) => {
    const { grid, blanks } = parseRows(source, { separator, quotes }, options.textsOnly);
    return { separator, quotes, blanks, grid: declared ? grid.slice(1) : grid };
  };
  try {
    return read(true);
  } catch (error) {
    if (separator !== '\t' || !(error instanceof InputError)) throw error;
    return read(false);
  }
}
