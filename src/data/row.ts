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
