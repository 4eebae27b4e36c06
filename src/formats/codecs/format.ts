import type { ProblemList } from '../../data/problems.js';
import type { Block, Content, Row } from '../../data/row.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Source } from '../source.js';
import type { TagNames } from './tags.js';

export interface ReadOptions {
  format?: string;
  encoding?: string;
  /** A name, or a position from 1. Several, with commas between them, are one text. */
  textColumn?: string;
  /** Those of the model or of its training file. They count where the file has them and `textColumn` is absent. */
  knownColumns?: readonly string[];
  labelColumn?: string;
  task?: TaskName;
  /** A file that names tags which are numbers. */
  labelNames?: string;
  /** Labels are not needed, and may be absent. */
  textsOnly?: boolean;
}

export type Correction = Content & { replaces: Row };

/** A file's bytes, or a folder's files by name. */
export type Output = Uint8Array | Map<string, Uint8Array>;

export interface Writer {
  /** The format has no way to write a line break inside a text. */
  oneLine?: boolean;
  /** The blocks that it was created with are written too. */
  keepsBlocks?: boolean;
  /** It can be given corrections in place of new rows, and then changes nothing else of their rows. */
  corrects?: boolean;
  /** Why the row would not be read back as it is, in words that follow "because". */
  refuse?: (row: Content) => string | undefined;
  /** Of a writer that writes the file's own rows anew: the same without some of them. */
  without?: (rows: ReadonlySet<Row>) => Writer;
  write(rows: readonly Content[]): Output | Promise<Output>;
}

export interface Parsed {
  rows: Row[];
  /** Plain sentences on the choices that the reader made. */
  detected: string[];
  /** The names of the columns or fields that make the text. */
  textColumns?: string[];
  /** The names of the rows' `cells`. */
  header?: readonly string[];
  /** The file sets a row's labels apart itself, so none of them is a cell that may hold several. */
  listsLabels?: boolean;
  /** The number that stands beside each label. */
  numbered?: ReadonlyMap<string, unknown>;
  blocks?: Block[];
  /** Where the names of the files carry labels. They count towards the hash. */
  fileNames?: string[];
  /** Where the content shows a closer format than the file's name did. */
  format?: string;
  /** Writes the file as it is, plus rows. Absent if rows cannot sensibly be added to it. */
  appender?: Writer;
}

export interface ReadContext {
  options: ReadOptions;
  problems: ProblemList;
  tagNames?: TagNames;
  /** The file is one of a project's, so it may hold blocks and no examples. */
  isPart?: boolean;
  /** Opens a file, which then counts towards the data set's hash and size. */
  open: (path: string) => Promise<Source>;
}

export interface Codec {
  read(path: string, context: ReadContext): Promise<Parsed>;
  /** A writer of a new UTF-8 file, laid out to hold these rows. */
  create?(rows: readonly Content[], blocks?: readonly Block[]): Writer;
}

export function correcting(writer: Writer, correct: (rows: readonly Correction[]) => Output | Promise<Output>): Writer {
  const write: Writer['write'] = (rows) => (rows[0]?.replaces ? correct(rows as Correction[]) : writer.write(rows));
  return { ...writer, corrects: true, write };
}

/** For a format with one line a row. */
export const withRowsReplaced = (source: Source, rows: readonly Correction[], lineOf: (row: Content) => string) =>
  source.withLinesChanged(rows.map((row) => ({ line: row.replaces.line, change: () => lineOf(row) })));

/** Padding is no part of a label, and neither is the way in which an accent is encoded. */
export const labelOf = (written: string): string => written.trim().normalize('NFC');

export function refuseSeveralLabels({ labels = [] }: Content): string | undefined {
  if (labels.length === 1) return undefined;
  return labels.length === 0 ? 'the format needs a label' : 'the format holds one label a row';
}

export function refuseOverlap({ spans = [] }: Content): string | undefined {
  const overlap = spans.some((span, i) => i > 0 && span.start < spans[i - 1].end);
  return overlap ? 'the format cannot hold overlapping spans' : undefined;
}
