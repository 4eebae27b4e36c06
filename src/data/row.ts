import type { Range, Span } from './example.js';

/** A list that Rasa keeps beside its examples. A synonym's name is the value that its items stand for. */
export interface Block {
  kind: 'synonym' | 'lookup' | 'regex';
  name: string;
  items: string[];
}

/** What a writer is given. */
export interface Content {
  text: string;
  /** Empty if it was annotated with no label, and absent if it was not annotated with labels at all. */
  labels?: string[];
  /** In UTF-16 units. They may overlap. Absent if the file has no spans. */
  spans?: Span[];
  tokens?: Range[];
  /** The row of the file, with the same text, whose annotations these take the place of. */
  replaces?: Row;
}

/** A row as its file has it, whether or not training can use it. */
export interface Row extends Content {
  line: number;
  /** Where a table's row takes up several lines: how many. */
  lines?: number;
  /** Of a table that is read for its texts alone: every cell of the row. */
  cells?: string[];
  /** Where the line does not identify the row. */
  id?: string;
  /** Where the row is in another file than the one that the user named. */
  file?: string;
  /** For a sentence: the document that it is from. */
  document?: string;
  /** The annotator rejected or skipped it, or has not come to it. */
  rejected?: boolean;
  /** What is wrong with a span that is missing from `spans`. */
  broken?: string;
  /** A mention that starts or ends in mid-word. */
  cut?: string;
}

export const labelsOf = ({ labels = [] }: Content): string[] => labels;

export function hasLabels(rows: readonly Content[]): boolean {
  return rows.some((row) => row.labels?.length);
}

export function hasSpans(rows: readonly Content[]): boolean {
  return rows.some((row) => row.spans?.length);
}

/** Several columns as one text. Each starts a line, and a blank one is left out. */
export function joinColumns(cells: readonly string[]): string {
  return cells.length === 1
    ? cells[0]
    : cells
        .map((cell) => cell.trim())
        .filter(Boolean)
        .join('\n');
}

/** Cells that join to the text: a line each, and the rest in the last. */
export function splitColumns(text: string, count: number): string[] {
  if (count <= 1) return [text];
  const end = text.indexOf('\n', text.search(/\S/));
  const isLast = end < 0 || !text.slice(end).trim();
  return [isLast ? text : text.slice(0, end), ...splitColumns(isLast ? '' : text.slice(end + 1), count - 1)];
}
