import { randomUUID } from 'node:crypto';
import { rename, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { writeAtomically } from '../base/atomic-file.js';
import { unlessMissing } from '../base/errors.js';
import type { Content, Writer } from './formats/format.js';
import { counted } from './problems.js';
import { provenancePathOf, serialiseProvenance, type AddedRow } from './provenance.js';
import type { Source } from './source.js';

const LINE_BREAK = /[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/g; // eslint-disable-line no-control-regex

/** Lets through the rows that a file can hold, and keeps count of the others. */
export class Admission {
  private readonly reasons = new Map<string, number>();
  private folded = 0;

  constructor(
    private readonly writer: Writer,
    private readonly source: Source,
  ) {}

  leaveOut(reason: string): undefined {
    this.reasons.set(reason, (this.reasons.get(reason) ?? 0) + 1);
  }

  /** The row as it will be written, or undefined if it cannot be. */
  admit(given: Content): Content | undefined {
    const row = this.writer.oneLine ? { ...given, text: given.text.replace(LINE_BREAK, ' ') } : given;
    if (!row.text.trim()) return this.leaveOut('the text is empty');
    const strings = [row.text, ...(row.labels ?? []), ...(row.spans ?? []).map(({ type }) => type)];
    if (!this.source.canEncode(strings.join(' ')))
      return this.leaveOut(`a character cannot be written as ${this.source.encoding} text`);
    const reason = this.writer.refuse?.(row);
    if (reason) return this.leaveOut(reason);
    if (row.text !== given.text) this.folded++;
    return row;
  }

  notes(): string[] {
    const notes = Array.from(this.reasons, ([reason, count]) => `Left out ${counted(count, 'row')} because ${reason}.`);
    if (this.folded > 0)
      notes.push(`Line breaks became spaces in ${counted(this.folded, 'row')}, since the format has one row a line.`);
    return notes;
  }
}

/** A new folder appears whole. In one that exists, each file is replaced whole, and other files stay. */
async function writeFolder(out: string, files: Map<string, Uint8Array>): Promise<void> {
  const draft = `${resolve(out)}.${randomUUID()}.tmp`;
  try {
    for (const [name, bytes] of files) await writeAtomically(join(draft, name), bytes);
    if (!(await unlessMissing(stat(out)))) return await rename(draft, out);
    for (const name of files.keys()) await rename(join(draft, name), join(out, name));
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/**
 * Writes a file and its list of added rows. The list goes first, so that no crash leaves added rows that pass for the
 * user's own. Without a list, one that an earlier file left there is removed.
 */
export async function writeRows(
  out: string,
  writer: Writer,
  rows: readonly Content[],
  added?: readonly AddedRow[],
): Promise<void> {
  const output = await writer.write(rows);
  if (added) await writeAtomically(provenancePathOf(out), serialiseProvenance(added));
  if (output instanceof Map) await writeFolder(out, output);
  else await writeAtomically(out, output);
  if (!added) await rm(provenancePathOf(out), { force: true });
}
