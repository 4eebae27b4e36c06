// Takes rows that Tenfold added out of a file's bytes, and leaves every other byte as it is.
import { InputError } from '../base/errors.js';
import { errorAt, quoted } from '../base/messages.js';
import type { Range } from '../data/example.js';
import { ProblemList } from '../data/problems.js';
import type { Content, Row } from '../data/row.js';
import { TASKS } from '../data/tasks/index.js';
import { formatNamed } from './codecs/catalogue.js';
import { itemRanges } from './codecs/json-records.js';
import { withRowsCleared } from './codecs/sheet-rows.js';
import type { Dataset, ReadOptions } from './dataset.js';
import { tagNamesOf } from './label-names-file.js';
import { settleLabels } from './labels.js';
import { Source } from './source.js';

/** The ways in which the rows might be cut from a file. */
type Cutter = (source: Source, rows: readonly Row[]) => Iterable<Uint8Array>;

/** `extent` gives the positions of a row's lines. */
function byLines(extent: (row: Row, lines: readonly string[]) => Range): Cutter {
  return (source, rows) => {
    const lines = source.lines();
    const starts = source.lineStarts();
    const offset = (line: number) => starts[line] ?? source.text.length;
    const ranges = rows.map((row) => extent(row, lines));
    return [source.without(ranges.map(({ start, end }) => ({ start: offset(start), end: offset(end) })))];
  };
}

const oneLine = byLines(({ line }) => ({ start: line - 1, end: line }));
const tableRow = byLines(({ line, lines = 1 }) => ({ start: line - 1, end: line - 1 + lines }));
const tokenRows = byLines(({ line, tokens }) => ({ start: line - 1, end: line - 1 + (tokens?.length ?? 1) }));
const table: Cutter = (source, rows) => [...tableRow(source, rows), ...tokenRows(source, rows)];
const sentence = byLines(({ line }, lines) => {
  let start = line - 1;
  let end = line;
  while (lines[start - 1]?.startsWith('# ')) start--;
  while (lines[end]?.trim()) end++;
  return { start, end: end + 1 };
});
/** Only the items of an array have ids. */
const jsonRecord: Cutter = (source, rows) =>
  rows[0].id
    ? [source.without(itemRanges(source, new Set(rows.map(({ id }) => Number(id) - 1))))]
    : oneLine(source, rows);

const CUTTERS: Record<string, Cutter> = {
  csv: table,
  tsv: table,
  conll: sentence,
  conllu: sentence,
  json: jsonRecord,
  'label-studio': jsonRecord,
  'rasa-json': jsonRecord,
  *xlsx({ bytes }, rows) {
    yield* withRowsCleared(bytes, new Set(rows.map(({ line }) => line)));
    if (rows[0].tokens)
      yield* withRowsCleared(bytes, new Set(rows.flatMap(({ line, tokens = [] }) => tokens.map((_, i) => line + i))));
  },
};

const contentOf = (rows: readonly Content[]) =>
  JSON.stringify(
    rows.map(({ text, labels, spans }) => [
      text,
      labels?.toSorted(),
      spans?.map(({ start, end, type }) => [start, end, type]),
    ]),
  );

/** The data set with other bytes for its files, if those read as exactly the expected rows. */
export async function withBytes(
  dataset: Dataset,
  bytes: readonly Uint8Array[],
  expected: readonly Content[],
  options: ReadOptions,
): Promise<Dataset | undefined> {
  const { path, format, file } = dataset;
  const codec = await formatNamed(format).load();
  const sources = file.sources.map((source, i) => new Source(source.path, bytes[i], source.encoding));
  const open = (name: string) => Promise.resolve(sources.find((source) => source.path === name)!);
  try {
    const context = { options, problems: new ProblemList(path), open, tagNames: await tagNamesOf(options) };
    const reading = await codec.read(path, context);
    settleLabels(path, reading, context.problems, TASKS[dataset.task].labelsPerRow, file.labels);
    const { rows, appender } = reading;
    if (contentOf(rows) === contentOf(expected)) return { ...dataset, file: { ...file, rows, sources, appender } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return undefined;
}

/** A cut counts only if the file then reads as exactly the other rows. */
export async function withoutRows(dataset: Dataset, unwanted: readonly Row[], options: ReadOptions): Promise<Dataset> {
  if (unwanted.length === 0) return dataset;
  const { path, format, file } = dataset;
  const gone = new Set(unwanted);
  const kept = file.rows.filter((row) => !gone.has(row));
  if (!file.appender) return { ...dataset, file: { ...file, rows: kept } };
  if (file.appender.without)
    return { ...dataset, file: { ...file, rows: kept, appender: file.appender.without(gone) } };

  const cuts = file.sources.map((source) => [...(CUTTERS[format] ?? oneLine)(source, unwanted)]);
  for (const way of cuts[0].keys()) {
    const cut = await withBytes(
      dataset,
      cuts.map((ways) => ways[way]),
      kept,
      options,
    );
    if (cut) return cut;
  }
  const [{ line, text }] = unwanted;
  throw errorAt(
    path,
    line,
    `a review rejected ${quoted(text)}, which cannot be cut out safely; delete it, or restore it`,
  );
}
