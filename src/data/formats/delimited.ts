import { stringify } from 'csv-stringify/sync';
import { errorAt } from '../problems.js';
import { Source } from '../source.js';
import { SEPARATORS, parseDelimited, type Dialect } from './delimited-parser.js';
import { refuseSeveralLabels, type Codec, type Writer } from './format.js';
import { escapeFormula, isFormula, unescapeFormula } from './formulas.js';
import { findLayout, readGrid, type Layout } from './grid.js';
import { findTextLayout, textRows } from './text-table.js';

function tableWriter(source: Source, { separator, quotes }: Dialect, layout: Layout): Writer {
  return {
    oneLine: !quotes,
    refuse(row) {
      const cells = [row.text, ...(row.labels ?? [])];
      if (row.labels?.some(isFormula)) return 'a spreadsheet would run the label as a formula';
      if (!quotes && cells.some((cell) => /\t|^"/.test(cell))) return 'the file has no way to quote a cell';
      return row.labels?.length ? refuseSeveralLabels(row) : undefined;
    },
    write: (rows) =>
      source.withLines(
        rows.map(({ text, labels = [] }) => {
          const cells = Array<string>(layout.width).fill('');
          cells[layout.text] = escapeFormula(text);
          cells[layout.label] = labels[0] ?? '';
          // A spreadsheet may split at another separator than the file's, and run what follows it.
          const quoted_match = quotes ? /[\r\n]|[,;\t|]\s*[=+\-@]/ : undefined;
          return stringify([cells], { delimiter: separator, quote: quotes ? '"' : '', quoted_match, eof: false });
        }),
      ),
  };
}

function delimited(usual: string): Codec {
  return {
    async read(path, context) {
      const source = await context.open(path);
      const { grid, blanks, ...dialect } = parseDelimited(source, usual, context.options);
      const { textsOnly } = context.options;
      const layout = (textsOnly && grid.length > 0 ? findTextLayout : findLayout)(path, grid, context.options);
      const long = grid.find(
        ({ cells }, i) => i >= layout.first && cells.length > layout.width && cells.slice(layout.width).join('').trim(),
      );
      const separators = SEPARATORS[dialect.separator] ?? `"${dialect.separator}"`;
      if (long) {
        const found = `this row has ${long.cells.length} cells where ${layout.width} are expected`;
        throw errorAt(path, long.line, `${found}; put quotes around a text that holds ${separators}`);
      }
      // An empty line is a row of a table with one column, and else only a gap.
      const blankLines = blanks.filter(({ width }) => width > 1 || layout.width === 1).map(({ line }) => line);
      const { rows, detected } = textsOnly
        ? { rows: textRows(path, grid, layout, blankLines), detected: [] }
        : readGrid(path, grid, layout, context);
      for (const row of rows) row.text = unescapeFormula(row.text);
      return {
        rows,
        format: dialect.separator === '\t' ? 'tsv' : 'csv',
        detected: [`Cells are separated by ${separators}.`, ...detected],
        appender: tableWriter(source, dialect, layout),
      };
    },
    create: () =>
      tableWriter(
        new Source('', Buffer.from(`text${usual}label\n`)),
        { separator: usual, quotes: true },
        { text: 0, label: 1, first: 1, width: 2 },
      ),
  };
}

export const csv = delimited(',');
export const tsv = delimited('\t');
