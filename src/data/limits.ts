import { InputError } from '../base/errors.js';
import { formatCount } from '../base/messages.js';

const MEGABYTE = 2 ** 20;

export const LIMITS = {
  /** Of a file, or of a folder's files together. */
  fileBytes: 200 * MEGABYTE,
  yamlBytes: 5 * MEGABYTE,
  /** Of a workbook once it is unpacked. */
  workbookBytes: 100 * MEGABYTE,
  /** Rows times columns of a workbook's sheets, empty cells included. */
  workbookCells: 20_000_000,
  rows: 2_000_000,
  /** Blank ones, and those that hold one token, included. */
  lines: 10_000_000,
  columns: 16_384,
  /** Of a CSV file, counted by its separators. */
  cells: 50_000_000,
  /** Of a Parquet file: its cells, and each item of a list in one. */
  values: 20_000_000,
  /** Of a folder. */
  files: 100_000,
  /** In one sample, after `--shots`. */
  trainingRows: 100_000,
  /** That the generator is asked for in one sample. */
  candidates: 200_000,
  /** Texts without labels that one sample draws on. */
  unlabelled: 8_000,
  /** Of `--mentions`. */
  mentions: 100_000,
  mentionCharacters: 200,
  /** Of a run, and of one of its samples. */
  gridCells: 100_000,
  sampleCells: 2_000,
  /** Classes, or entity types. */
  classes: 1000,
  textCharacters: 100_000,
  /** Not a refusal: past this length a text gets a warning, or is split into sentences if it has entities. */
  longTextCharacters: 2000,
} as const;

export function assertSize(path: string, bytes: number, limit: number, what = 'the file'): void {
  if (bytes <= limit) return;
  const size = `${formatCount(Math.ceil(bytes / MEGABYTE))} MB, over the limit of ${limit / MEGABYTE} MB`;
  throw new InputError(`${path}: ${what} takes ${size}; use a part of it`);
}

export function assertCount(
  path: string,
  count: number,
  what: 'rows' | 'lines' | 'columns' | 'cells' | 'values' | 'files',
): void {
  if (count <= LIMITS[what]) return;
  throw new InputError(`${path}: has more than the limit of ${formatCount(LIMITS[what])} ${what}; use a part of it`);
}
