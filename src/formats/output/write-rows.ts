import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { counted } from '../../base/messages.js';
import type { Content, Row } from '../../data/row.js';
import type { Output, Writer } from '../codecs/format.js';
import { provenancePathOf, serialiseProvenance, type AddedRow } from '../provenance.js';
import type { Source } from '../source.js';
import { checkOutputs, writeOutputs, type OutputRules } from './file.js';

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

  /** Those of a file's own rows that can go into a file of another format. */
  whole(rows: readonly Row[]): Row[] {
    return rows.filter(({ rejected, broken }) => {
      if (rejected) return this.leaveOut('the annotation was rejected or is missing');
      return broken ? this.leaveOut('a span is broken') : true;
    });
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

/** The files of `seq`, the one format that is written as a folder. */
const FOLDER_PARTS = /^(seq\.in|seq\.out|label)$/;

async function writeDraft(draft: string, output: Output | string): Promise<void> {
  if (!(output instanceof Map)) return writeFile(draft, output, { flush: true });
  await mkdir(draft);
  for (const [name, bytes] of output) await writeDraft(join(draft, name), bytes);
}

/** Throws unless `out`, and the list of added rows beside it, may be written. */
export function checkRowsOutput(out: string, format: string, rules: OutputRules): Promise<void> {
  const parts = format === 'seq' ? FOLDER_PARTS : undefined;
  return checkOutputs([{ path: out, parts }, { path: provenancePathOf(out) }], rules);
}

/** Writes a file and its list of added rows. Without a list, one that an earlier file left there is removed. */
export function writeRows(
  out: string,
  output: Output,
  added: readonly AddedRow[] | undefined,
  rules: OutputRules,
): Promise<void> {
  const parts = output instanceof Map ? FOLDER_PARTS : undefined;
  return writeOutputs(
    [
      { path: out, parts, write: (draft) => writeDraft(draft, output) },
      { path: provenancePathOf(out), write: added && ((draft) => writeDraft(draft, serialiseProvenance(added))) },
    ],
    rules,
  );
}
