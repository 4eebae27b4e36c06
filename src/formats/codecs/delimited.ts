import { stringify } from 'csv-stringify/sync';
import { groupBy } from '../../base/collections.js';
import { errorAt } from '../../base/messages.js';
import { Source } from '../source.js';
import { cellsAt, parseDelimited, SEPARATORS, type Dialect } from './delimited-parser.js';
import type { Codec } from './format.js';
import { escapeFormula, isFormula, NEEDS_QUOTES, unescapeFormula } from './formulas.js';
import { findLayout, type GridRow } from './grid.js';
import { looksLikeRows } from './stray-quotes.js';
import { newTableWriter, readTable, type Medium } from './table.js';
import { findTextLayout, readTextTable } from './text-table.js';

const nameOf = (separator: string): string => SEPARATORS[separator] ?? `"${separator}"`;

function mediumOf(source: Source, { separator, quotes }: Dialect, grid: readonly GridRow[]): Required<Medium> {
  const quoted_match = quotes ? NEEDS_QUOTES : undefined;
  const lineOf = (cells: string[], quoted = quotes && cells.some((cell) => looksLikeRows(cell, separator))) =>
    stringify([cells], {
      delimiter: separator,
      quote: quotes ? '"' : '',
      quoted,
      quoted_empty: quoted || undefined,
      quoted_match,
      eof: false,
    });
  return {
    oneLine: !quotes,
    escape: escapeFormula,
    unescape: unescapeFormula,
    assertWidth(first, width) {
      const long = grid.find(
        ({ cells }, i) => i >= first && cells.length > width && cells.slice(width).join('').trim(),
      );
      if (!long) return;
      const found = `this row has ${long.cells.length} cells where ${width} are expected`;
      throw errorAt(source.path, long.line, `${found}; put quotes around a text that holds ${nameOf(separator)}`);
    },
    refuse({ text, labels = [] }) {
      if (labels.some(isFormula)) return 'a spreadsheet would run the label as a formula';
      const needsQuotes = [text, ...labels].some((cell) => /\t|^"/.test(cell));
      return needsQuotes && !quotes ? 'the file has no way to quote a cell' : undefined;
    },
    write: (rows) => source.withLines(rows.map((cells) => lineOf(cells))),
    edit(edits) {
      const starts = source.lineStarts();
      return source.spliced(
        Array.from(
          groupBy(edits, ({ line }) => line),
          ([line, own]) => {
            const start = starts[line - 1];
            const cells = cellsAt(source.text, start, { separator, quotes });
            const end = start + cells.join(separator).length;
            for (const { column, text } of own)
              cells[column] = lineOf([text], quotes && cells[column]?.startsWith('"'));
            return { start, end, text: cells.join(separator) };
          },
        ),
      );
    },
  };
}

function delimited(usual: string): Codec {
  return {
    async read(path, context) {
      const source = await context.open(path);
      const { grid, blanks, ...dialect } = parseDelimited(source, usual, context.options);
      const medium = mediumOf(source, dialect, grid);
      const format = dialect.separator === '\t' ? 'tsv' : 'csv';
      if (!context.options.textsOnly) {
        const { detected, ...reading } = readTable(path, grid, medium, context);
        const long = new Map(grid.filter(({ lines }) => lines).map(({ line, lines }) => [line, lines]));
        for (const row of reading.rows) if (long.has(row.line)) row.lines = long.get(row.line);
        const quotes = dialect.quotes ? '' : ', and quotation marks are part of the text';
        return {
          ...reading,
          format,
          detected: [`Columns are separated by ${nameOf(dialect.separator)}${quotes}.`, ...detected],
        };
      }
      const layout = (grid.length > 0 ? findTextLayout : findLayout)(path, grid, context.options);
      medium.assertWidth(layout.first, layout.width);
      // An empty line is a row of a table with one column, and else only a gap.
      const blankLines = blanks.filter(({ width }) => width > 1 || layout.width === 1).map(({ line }) => line);
      return { ...readTextTable(path, grid, layout, blankLines, unescapeFormula), format };
    },
    create(rows) {
      const header = new Source('', Buffer.from(`text${usual}label\n`));
      return newTableWriter(mediumOf(header, { separator: usual, quotes: true }, []), rows);
    },
  };
}

export const csv = delimited(',');
export const tsv = delimited('\t');
