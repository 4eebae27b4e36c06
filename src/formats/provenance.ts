import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { unlessMissing } from '../base/errors.js';
import { errorAt } from '../base/messages.js';
import { foldedText } from '../data/example.js';
import { fromDisk } from './source.js';

const VERSION = 1;

export interface AddedRow {
  text: string;
  label?: string;
  labels?: string[];
  origin: string;
  /** The id of the row that it was made from, in the file that was augmented. */
  source?: string;
  score?: number;
}

export function provenancePathOf(path: string): string {
  return `${/(^|[\\/])\.{0,2}$/.test(path) ? resolve(path) : path}.provenance.json`;
}

/** Rows are matched by text alone, so they may be sorted, deleted or relabelled. Formats of tokens change spacing. */
export function contentKey(text: string): string {
  return foldedText(text).replaceAll(' ', '');
}

export function serialiseProvenance(rows: readonly AddedRow[]): string {
  const lines = rows.map(({ text, label, labels, origin, source, score }) =>
    JSON.stringify({ text, label, labels, origin, source, score }),
  );
  return `{"version": ${VERSION}, "rows": [\n${lines.join(',\n')}\n]}\n`;
}

/** The rows that Tenfold added to the file, by their `contentKey`. */
export async function readProvenance(dataPath: string): Promise<Map<string, AddedRow>> {
  const path = provenancePathOf(dataPath);
  const json = await fromDisk(path, unlessMissing(readFile(path, 'utf8')));
  if (json === undefined) return new Map();
  const { z } = await import('zod');
  const row = z.object({
    text: z.string(),
    label: z.string().optional(),
    labels: z.array(z.string()).optional(),
    origin: z.string(),
    source: z.string().optional(),
    score: z.number().optional(),
  });
  try {
    const { rows } = z.object({ version: z.literal(VERSION), rows: z.array(row) }).parse(JSON.parse(json));
    return new Map(rows.map((added) => [contentKey(added.text), added]));
  } catch {
    const advice = 'restore it, or delete it to have every row count as your own';
    throw errorAt(path, undefined, `this list of added rows is damaged, or from a newer Tenfold; ${advice}`);
  }
}
